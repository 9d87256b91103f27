import { expect, test } from "vitest";
import { setupOf } from "../testing/project.ts";
import { diffRules } from "./diff.ts";

const rule = (id, action, n) =>
  `${id ? `@id("${id}")` : ""} permit (principal, action == Action::"${action}", resource) when { context.n < ${n} };\n`;

function diff(active, draft) {
  const setup = setupOf({ active: active.join(""), draft: draft.join("") });
  return diffRules(setup.active.rules, setup.candidate.rules).map(
    ({ kind, rule }) => `${kind} ${rule.action.equals.id}`,
  );
}

test("moving, renaming and commenting are no change", () => {
  expect(
    diff([rule("a", "x", 1), rule("", "y", 1)], [rule("", "y", 1), "// note\n", rule("b", "x", 1)]),
  ).toEqual([]);
});

test("rules are paired by id, and without one by head", () => {
  const active = [rule("a", "x", 1), rule("", "y", 1), rule("gone", "z", 1)];
  const draft = [rule("", "w", 1), rule("", "v", 1), rule("", "y", 2), rule("a", "x", 2)];
  expect(diff(active, draft)).toEqual([
    "added w",
    "added v",
    "changed x",
    "changed y",
    "removed z",
  ]);
});
