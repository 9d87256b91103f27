import { isRecord } from "../../../core/collections.ts";
import { dig, type Line, type LogFormat, recordsIn, Unreadable } from "./format.ts";

const DECISIONS = ["tool.call", "model.call", "authorization.evaluate"];
const ALTERATIONS = ["omitted", "summarized", "truncated", "redacted", "hashed", "encrypted"];
/** Dome cuts a list of roles or groups off here. */
const LIST_CAP = 32;

/** The API spells `denied` as `RESULT_DENIED`. */
const is = (value: unknown, token: string) =>
  typeof value === "string" && value.toLowerCase().endsWith(token);
const isEvent = (line: Line) => typeof line.event_type === "string" && "occurred_at" in line;

function actAs(line: Line) {
  const hops = recordsIn(dig(line, "identity_chain", "hops"));
  const user = hops.findLast(({ kind }) => is(kind, "end_user"));
  // Rules see act-as claims only once they are verified.
  if (!user || is(user.verification_method, "none")) return { claims: {} };
  const claims: Line = { sub: user.id };
  const unsure = new Set(["email"]);
  for (const name of ["email", "roles", "groups", "claims"]) {
    const value = user[name];
    if (Array.isArray(value) && value.length >= LIST_CAP) unsure.add(name);
    else if (value !== undefined) claims[name] = value;
  }
  return { claims, lacksClaim: (name = "") => unsure.has(name) };
}

/** Dome's audit export. It holds a call's arguments only where their capture is switched on. */
export const dome: LogFormat = {
  isDecision: (line) =>
    isEvent(line) &&
    DECISIONS.includes(String(line.event_type)) &&
    !is(line.stage, "attempted") &&
    dig(line, "denial", "reason") !== "guard_blocked",
  isOther: isEvent,
  mayLackDecision: true,
  read(line) {
    if (line.event_type !== "tool.call") {
      throw new Unreadable(
        `Dome publishes no layout for ${line.event_type} (filter on event_type=tool.call)`,
      );
    }
    const connection = dig(line, "primary_resource", "name");
    const tool =
      dig(line, "payload", "toolName") ??
      recordsIn(line.related_resources).find(({ kind }) => is(kind, "tool"))?.name;
    const named = typeof connection === "string" && typeof tool === "string";
    const id = named && (tool.startsWith(`${connection}/`) ? tool : `${connection}/${tool}`);
    const args = dig(line, "data", "arguments") ?? dig(line, "payload", "arguments");
    const altered = ALTERATIONS.some((flag) => dig(line, "data_handling", flag));
    return {
      time: line.occurred_at,
      correlationId: dig(line, "correlation", "trace_id"),
      principal: { type: "Dome::Agent", id: dig(line, "actor", "id") },
      action: 'Dome::Action::"mcp:call"',
      resource: id ? { type: "Dome::MCPTool", id } : undefined,
      arguments: isRecord(args) && !altered ? args : undefined,
      ...actAs(line),
      decision: ["allowed", "denied"].find((result) => is(line.result, result)),
    };
  },
};
