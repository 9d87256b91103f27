import fc from "fast-check";
import { expect, test } from "vitest";
import { exitCode } from "./exit-code.ts";
import { summarize } from "./run.ts";

function runOf(verdicts, rest) {
  const results = verdicts.map((verdict) => (verdict.verdict ? verdict : { verdict }));
  return { status: "complete", results, summary: summarize(results), ...rest };
}

test("0 needs a complete run in which there are results and all of them pass", () => {
  const verdicts = fc.array(fc.constantFrom("pass", "fail", "inconclusive"), { maxLength: 3 });
  const status = fc.constantFrom("complete", "interrupted");
  fc.assert(
    fc.property(
      verdicts,
      status,
      fc.subarray(["a cell has no probe"]),
      (list, status, unproven) => {
        const proven =
          status === "complete" && !unproven[0] && new Set([...list, "pass"]).size === 1;
        const expected = list.includes("fail") ? 1 : proven && list.length > 0 ? 0 : 3;
        expect(exitCode(runOf(list, { status, unproven }))).toBe(expected);
      },
    ),
    { numRuns: 500 },
  );
});

test("an accepted failure does not block", () => {
  expect(exitCode(runOf(["pass", { verdict: "fail", accepted: { reason: "public" } }]))).toBe(0);
});

test.each([
  [{}, 0],
  [{ newFailures: [{}] }, 1],
  [{ lostCoverage: [{}] }, 1],
  [{ newlyInconclusive: [{}] }, 3],
])("with a baseline only what got worse counts: %j", (change, code) => {
  const baseline = { newFailures: [], lostCoverage: [], newlyInconclusive: [], ...change };
  expect(exitCode(runOf(["fail", "inconclusive"], { baseline }))).toBe(code);
});

test("of several runs, a failure outranks missing proof", () => {
  expect(exitCode(runOf(["inconclusive"]), runOf(["fail"]), runOf(["pass"]))).toBe(1);
  expect(exitCode()).toBe(3);
});
