import { expect, it } from "vitest";
import { matchesArguments } from "./arguments.ts";

it.each([
  // matcher, value, matches, matches in a prohibition
  [{ a: { b: 1 } }, { a: { b: 1, c: 2 } }, true, true],
  [{ $equals: { b: 1 } }, { b: 1, c: 2 }, false, false],
  [[1, 2], [1, 2, 3], false, false],
  [true, "True", false, true],
  ["root", ["guest", "root"], false, true],
  [{ $not: false }, undefined, true, true],
  [{ $not: "a" }, ["a", "b"], false, true],
  [{ $in: ["a", { $gte: 2 }] }, 2, true, true],
  [{ $exists: false }, null, true, true],
  [{ $contains: "all" }, ["one", "all"], true, true],
  [{ $like: "/etc/*" }, "/etc/hosts", true, true],
  [{ $contains: "drop" }, "DROP TABLE", false, true],
  [{ $contains: "al" }, ["all"], false, true],
  [{ $like: "*.env" }, "prod.ENV", false, true],
  [{ $regex: "^drop\\b" }, "DROP TABLE", true, true],
  [{ $gt: 1, $lte: 3 }, "3", false, true],
  [{ $lt: 1 }, null, false, false],
  [{ constructor: { $exists: true } }, {}, false, false],
])("%j against %j", (wanted, value, narrow, wide) => {
  expect([false, true].map((mode) => matchesArguments(wanted, value, mode))).toEqual([
    narrow,
    wide,
  ]);
});
