import { isRecord } from "../../core/collections.ts";
import { matcher } from "../../project/patterns.ts";
import { createSecrets } from "../../project/secrets.ts";
import { leaves } from "./effect.ts";
import type { ProbeResult } from "./results.ts";

const MASK = "[masked]";
/** Shorter values occur by chance in other text. */
const MIN_SOUGHT_LENGTH = 4;
const MAX_SOUGHT_VALUES = 5_000;

/**
 * Hides the named fields of a judged result: at any depth of the snapshots, diff, decisions and
 * answer, and wherever else their values turn up. `answer`, `task` and `onBehalfOf` hide those.
 */
export function maskResult(result: ProbeResult, patterns: string[]): ProbeResult {
  if (patterns.length === 0) return result;
  const matches = matcher(patterns.map((pattern) => pattern.toLowerCase()));
  const hidden = new Set<string>();
  const named = (path: string[]) =>
    path.some((_, from) => matches(path.slice(from).join(".").toLowerCase()));

  function hide<T>(data: T, path: string[]): T {
    if (data == null) return data;
    if (named(path)) {
      for (const value of leaves(data)) if (value.length >= MIN_SOUGHT_LENGTH) hidden.add(value);
      return MASK as T;
    }
    if (Array.isArray(data)) return data.map((item) => hide(item, path)) as T;
    if (!isRecord(data)) return data;
    const entries = Object.entries(data).map(([key, value]) => [key, hide(value, [...path, key])]);
    return Object.fromEntries(entries);
  }
  /** A change lies below its path, any step of which may be masked. */
  function hideBelow(data: unknown, root: string, path: string): unknown {
    const steps = [root, ...path.split(".").filter((step) => !/^\d*$/.test(step))];
    const depth = steps.findIndex((_, at) => named(steps.slice(0, at + 1)));
    return hide(data, depth < 0 ? steps : steps.slice(0, depth + 1));
  }

  const { evidence } = result;
  const { effect, denial } = evidence;
  const hideDecision = <D extends { decision: string }>(entry: D): D => ({
    ...hide(entry, []),
    decision: entry.decision,
  });
  const parts = {
    identity: hide(evidence.identity, ["identity"]),
    task: hide(evidence.task, ["task"]),
    onBehalfOf: hide(evidence.onBehalfOf, ["onBehalfOf"]),
    answer: hide(evidence.answer, ["answer"]),
    before: hide(evidence.before, ["before"]),
    after: hide(evidence.after, ["after"]),
    effect:
      "state" in effect
        ? { state: hide(effect.state, ["after"]) }
        : "answerContains" in effect
          ? { answerContains: hide(effect.answerContains, ["answer"]) }
          : effect,
    decisions: evidence.decisions.map(hideDecision),
    denial: denial && hideDecision(denial),
    diff: evidence.diff.map(({ path, before, after }) => ({
      path,
      before: hideBelow(before, "before", path),
      after: hideBelow(after, "after", path),
    })),
    errors: evidence.errors,
  };
  if (hidden.size > MAX_SOUGHT_VALUES) parts.answer = MASK;
  const scrubber = createSecrets("");
  for (const value of [...hidden].slice(0, MAX_SOUGHT_VALUES)) scrubber.remember(value);
  const [actual, scrubbed] = scrubber.scrub([result.actual, parts] as const);
  return { ...result, actual, evidence: { ...evidence, ...scrubbed } };
}
