import { expect, test } from "vitest";
import { flipsOf, sight, stabilityOf } from "./stability.ts";
import { resultOf } from "./testing/runs.ts";

/** One sighting for each sign. `commits` has a letter for each. */
const seen = (signs, commits = "") =>
  [...signs].map((sign, index) =>
    sight({ runId: `r${index}`, at: "", versions: { commit: commits[index] } }, [
      resultOf("a", sign),
    ]),
  );

test.each([
  ["PPP", "", "passing"],
  ["FFF", "", "failing"],
  ["PPF", "", "newly_broken"],
  ["PP?FF", "", "newly_broken"],
  ["PFP", "", "fixed"],
  ["PP?", "", "unproven"],
  ["PFPF", "", "flaky"],
  ["PFPF", "abcd", "newly_broken"],
  ["PFPFP", "abcde", "flaky"],
  [`PFPF${"P".repeat(20)}`, "", "passing"],
])("%s with commits '%s' is %s", (signs, commits, stability) => {
  expect(stabilityOf(seen(signs, commits))).toBe(stability);
});

test("a case whose trials disagree is flaky", () => {
  const mixed = sight({ versions: {} }, [resultOf("a", "F", { mixed: true })]);
  expect(stabilityOf([mixed])).toBe("flaky");
});

test("a flip names what else changed, across inconclusive runs", () => {
  expect(flipsOf(seen("P?F", "abc"))).toMatchObject([
    { runId: "r2", previousRunId: "r0", changed: [{ what: "commit", before: "a", after: "c" }] },
  ]);
});

test("an expectation has changed only if the standard has too", () => {
  const flip = (standard) =>
    flipsOf([
      sight({ versions: {}, standard: "one" }, [resultOf("a", "P", { expected: "allow" })]),
      sight({ versions: {}, standard }, [resultOf("a", "F", { expected: "deny" })]),
    ])[0];
  expect(flip("two").expectationChanged).toBe(true);
  expect(flip("one").expectationChanged).toBe(false);
});
