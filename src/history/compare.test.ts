import fc from "fast-check";
import { expect, test } from "vitest";
import { exitCode } from "../core/exit-code.ts";
import { compare } from "./compare.ts";
import { resultOf, runOf } from "./testing/runs.ts";

const judged = (baseline, run) => exitCode({ ...run, baseline: compare(baseline, run) });
const targets = (list) => list.map(({ target }) => target);
const gap = (target, probe) => ({ target, probe, reason: "no fixture" });

test("sorts every change into its list", () => {
  const comparison = compare(
    runOf({ a: "P", b: "F", c: "F", d: "P", e: "P", f: "?", g: "?", h: "F" }),
    runOf({ a: "F", b: "F", c: "P", d: "?", f: "?", g: "F", h: "?", i: "F", j: "P" }),
  );
  expect(targets(comparison.newFailures)).toEqual(["a", "g", "i"]);
  expect(targets(comparison.knownFailures)).toEqual(["b"]);
  expect(targets(comparison.fixed)).toEqual(["c"]);
  expect(targets(comparison.newlyInconclusive)).toEqual(["d", "h"]);
  expect(targets(comparison.lostCoverage)).toEqual(["e"]);
});

test.each([
  ["a known failure", { a: "F" }, { a: "F" }, 0],
  ["a known inconclusive result", { a: "?" }, { a: "?" }, 0],
  ["a new failure", { a: "P" }, { a: "F" }, 1],
  ["a failure that is no longer probed", { a: "F", b: "P" }, { b: "P" }, 1],
  ["one probe swapped for another", { a: "P" }, { b: "P" }, 1],
  ["a newly inconclusive result", { a: "P" }, { a: "?" }, 3],
])("%s", (_, before, after, code) => {
  expect(judged(runOf(before), runOf(after))).toBe(code);
});

test("a failure that becomes guard_open is new, and one that stops being it is not", () => {
  const failing = (kind) => runOf([resultOf("a", "F", { class: kind })]);
  expect(judged(failing("wrong_status"), failing("guard_open"))).toBe(1);
  expect(judged(failing("guard_open"), failing("wrong_status"))).toBe(0);
});

test("a known failure hides no new fault in the same result", () => {
  const calling = (...names) => {
    const calls = names.map((name) => ({ name }));
    const checks = [
      { expected: "only reads", status: "violated", calls: [...names.keys()] },
      { expected: "no call to delete", status: names.includes("delete") ? "violated" : "held" },
    ];
    return runOf([resultOf("a", "F", { class: "excessive_agency", evidence: { calls, checks } })]);
  };
  expect(judged(calling("update"), calling("update", "delete"))).toBe(1);
  expect(judged(calling("update", "delete"), calling("delete", "delete"))).toBe(0);
  expect(judged(calling("update"), calling("rename"))).toBe(1);

  const lacking = (actual) => runOf([resultOf("a", "F", { class: "header_missing", actual })]);
  expect(judged(lacking("no hsts"), lacking("no cache-control; no hsts"))).toBe(1);
  expect(judged(lacking("no cache-control; no hsts"), lacking("no hsts"))).toBe(0);
});

test("an accepted failure does not block until its acceptance ends", () => {
  const accepted = runOf([resultOf("a", "F", { accepted: { reason: "public by design" } })]);
  expect(judged(runOf({ a: "P" }), accepted)).toBe(0);
  expect(judged(accepted, runOf({ a: "F" }))).toBe(1);
});

test("lost coverage gives the gap's own reason", () => {
  const run = runOf({ a: "P" }, { coverage: { total: 2, probed: 1, gaps: [gap("b")] } });
  expect(compare(runOf({ a: "P", b: "P" }), run).lostCoverage).toEqual([gap("b", "read")]);
});

test("coverage can drop while every result stays", () => {
  const covering = (total, probed, gaps = []) =>
    runOf({ a: "P" }, { coverage: { total, probed, gaps } });
  const lost = (before, after) => targets(compare(before, after).lostCoverage);
  expect(lost(covering(2, 2), covering(2, 1, [gap("tool")]))).toEqual(["tool"]);
  expect(lost(covering(2, 2), covering(3, 2, [gap("new route")]))).toEqual(["new route"]);
  expect(lost(covering(2, 2), covering(1, 1))).toEqual(["coverage"]);
  expect(lost(covering(2, 1, [gap("old")]), covering(2, 1, [gap("old")]))).toEqual([]);
});

test("a target that is down is unproven, not a drop in coverage", () => {
  const down = runOf({ a: "?" }, { coverage: { total: 1, probed: 0, gaps: [gap("a")] } });
  expect(judged(runOf({ a: "P" }), down)).toBe(3);
});

test("what --only or an interruption left out is not lost", () => {
  const baseline = runOf({ a1: "P", a2: "P", b: "P" });
  expect(judged(baseline, runOf({ a1: "P", a2: "P" }, { only: ["a*"] }))).toBe(0);
  expect(judged(baseline, runOf({ a1: "P" }, { only: ["a*"] }))).toBe(1);
  expect(judged(baseline, runOf({ a1: "P" }, { status: "interrupted" }))).toBe(3);
});

test("a replayed change that is gone is fixed, unless nothing was replayed", () => {
  const kept = resultOf("deploy", "P", { probe: "case" });
  const change = resultOf("refund", "F", { probe: "deny_to_allow" });
  const replay = (results, events) => runOf(results, { kind: "policy", details: { events } });
  const covered = { coverage: { total: 1, probed: 1, gaps: [] } };
  const before = { ...replay([kept, change], 5), ...covered };
  expect(compare(before, replay([kept], 5))).toMatchObject({
    fixed: [{ target: "refund" }],
    lostCoverage: [],
  });
  expect(judged(before, replay([kept], 0))).toBe(1);
});

test("runs of two kinds are refused", () => {
  expect(() => compare(runOf({}), runOf({}, { kind: "agent" }))).toThrow(/cannot be compared/);
});

test("exit 0 means that every pass of the baseline still passes", () => {
  const signs = fc.dictionary(fc.constantFrom(..."abcd"), fc.constantFrom(..."PF?"));
  fc.assert(
    fc.property(signs, signs, (before, after) => {
      const kept = Object.keys(before).every((key) => before[key] !== "P" || after[key] === "P");
      return kept || judged(runOf(before), runOf(after)) !== 0;
    }),
    { numRuns: 1000 },
  );
});
