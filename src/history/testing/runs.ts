import { summarize } from "../../core/run.ts";

const VERDICTS = { P: "pass", F: "fail", "?": "inconclusive" };

export function resultOf(target, sign, more = {}) {
  const verdict = VERDICTS[sign];
  const base = { id: `read:${target}`, probe: "read", target, verdict, evidence: {} };
  return { ...base, expected: "a refusal", actual: verdict, ...more };
}

let made = 0;

/** A Run from `{ target: "P" | "F" | "?" }` or a list of results, later than the last one made. */
export function runOf(given, more = {}) {
  const results = Array.isArray(given)
    ? given
    : Object.entries(given).map(([target, sign]) => resultOf(target, sign));
  const time = new Date(Date.UTC(2020, 0, 1, 0, ++made)).toISOString();
  return {
    format: 1,
    id: `run-${String(made).padStart(6, "0")}`,
    kind: "guards",
    status: "complete",
    startedAt: time,
    finishedAt: time,
    summary: summarize(results),
    results,
    coverage: { total: results.length, probed: results.length, gaps: [] },
    details: {},
    ...more,
  };
}
