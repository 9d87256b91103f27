import { isRecord } from "../../core/collections.ts";
import type { Decision } from "../../core/evidence/matrix.ts";
import type { Probe } from "../probes/probes.ts";
import { parseVerdict } from "../table/sides.ts";

const NAMED = ["identity", "resource", "action"] as const;

const text = (value: unknown) =>
  value == null || value === ""
    ? undefined
    : typeof value === "object"
      ? JSON.stringify(value)
      : String(value);

/** What the `decisions` hook returned, in one spelling. Throws if it is not a list of entries. */
export function readDecisions(logged: unknown): Decision[] {
  const entries = logged ?? [];
  if (!Array.isArray(entries) || !entries.every(isRecord)) {
    throw new Error("it must return a list of { decision, identity, resource, action, approver }");
  }
  return entries.map((entry) => {
    const word = text(entry.decision) ?? "";
    // "true" could answer "was it allowed?" or "was it blocked?", so it stays unknown.
    const verdict = /^(true|false)$/.test(word) ? undefined : parseVerdict(word);
    return {
      ...entry,
      decision: verdict?.access ?? word,
      identity: text(entry.identity ?? entry.principal),
      resource: text(entry.resource),
      action: text(entry.action),
      approver: text(entry.approver) ?? verdict?.approver,
    };
  });
}

/** A log may write a name as a Cedar entity: `Agent::"support"`, or `Order::"7"` for "order/7". */
function sameName(logged: string, wanted: string): boolean {
  if (logged === wanted) return true;
  const [, type = "", id] = /^(?:\w+::)*(\w+)::"(.*)"$/s.exec(logged) ?? [];
  return id !== undefined && (id === wanted || `${type.toLowerCase()}/${id}` === wanted);
}

/** Whether a decision is about this probe, as far as both name an identity, resource and action. */
export function concerns(
  entry: Decision,
  probe: Pick<Probe, (typeof NAMED)[number]>,
  correlationId: string,
): boolean {
  const id = text(entry.correlationId);
  if (id !== undefined && !id.replaceAll("-", "").includes(correlationId)) return false;
  return NAMED.every((part) => {
    const [logged, wanted] = [entry[part], probe[part]];
    return logged === undefined || wanted === undefined || sameName(logged, wanted);
  });
}
