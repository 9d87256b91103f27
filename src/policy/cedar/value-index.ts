import { groupBy } from "../../core/collections.ts";
import { attributePath, type Expr, type Rule } from "./ast.ts";
import { chain, compileExpr } from "./closures.ts";
import type { Environment } from "./environment.ts";
import { formatExpr } from "./format.ts";
import { type Mask, maskOf, remove } from "./mask.ts";
import { isUid, long, type Value } from "./values.ts";

/** A sieve pays for itself from this many rules. */
const MIN_RULES = 4;

/** Takes from `found` the rules that this value makes false. */
type Sieve = (value: Value, found: Mask) => void;

/** What a rule's conditions open with: a path that must equal a key, or lie in a range. */
type Opening = { path: Expr; index: number } & (
  | { kind: "equal"; key: unknown }
  | { kind: "range"; least: number; most: number }
);

function keyOf(value: Value): unknown {
  return typeof value === "string" ? `"${value}` : isUid(value) ? value.text : value;
}

/** The first test of a rule, after any `has` on its path, which holds if the path has a value. */
function openingOf({ conditions: [first] }: Rule, index: number): Opening[] {
  const conjuncts = first?.kind === "when" ? chain(first.body, "&&") : [];
  const at = conjuncts.findIndex(({ op }) => op !== "has");
  const test = conjuncts[at];
  if (!test || !("right" in test)) return [];
  const { op, left: path, right } = test;
  const steps = attributePath(path);
  const guardsPath = (guard: Expr) =>
    guard.op === "has" &&
    attributePath({ ...guard, op: "." })?.every((step, n) => step === steps?.[n]);
  if (!steps || !conjuncts.slice(0, at).every(guardsPath)) return [];
  const written =
    right.op === "literal" ? right.value : right.op === "entity" ? right.uid : undefined;
  const constant = typeof written === "bigint" ? long(written) : written;
  if (op === "==" && constant !== undefined) {
    return [{ kind: "equal", path, index, key: keyOf(constant) }];
  }
  if (typeof constant !== "number" || !/^[<>]/.test(op)) return [];
  const least = { ">": constant + 1, ">=": constant }[op as string] ?? Number.NEGATIVE_INFINITY;
  const most = { "<": constant - 1, "<=": constant }[op as string] ?? Number.POSITIVE_INFINITY;
  return [{ kind: "range", path, index, least, most }];
}

function equalitySieve(tests: (Opening & { kind: "equal" })[], words: number): Sieve {
  const tested = maskOf(
    tests.map(({ index }) => index),
    words,
  );
  const byKey = groupBy(tests, ({ key }) => key);
  const failing = maskOf([], words);
  return (value, found) => {
    for (let at = 0; at < words; at++) failing[at] = tested[at] ?? 0;
    for (const { index } of byKey.get(keyOf(value)) ?? []) remove(failing, index);
    for (let at = 0; at < words; at++) found[at] = (found[at] ?? 0) & ~(failing[at] ?? 0);
  };
}

function rangeSieve(tests: (Opening & { kind: "range" })[]): Sieve {
  return (value, found) => {
    if (typeof value !== "number") return;
    for (const { least, most, index } of tests)
      if (value < least || value > most) remove(found, index);
  };
}

/**
 * Gateways put the tool and its arguments in attributes, so their rules differ in a condition
 * and not in the head. Each sieve reads one such attribute, and rules out all that it can.
 */
export function valueSieves(
  rules: readonly Rule[],
  words: number,
): ((env: Environment, found: Mask) => void)[] {
  const groups = groupBy(rules.flatMap(openingOf), ({ kind, path }) => kind + formatExpr(path));
  return [...groups.values()].flatMap((group) => {
    if (!group[0] || group.length < MIN_RULES) return [];
    const read = compileExpr(group[0].path);
    const equalities = group.filter((test) => test.kind === "equal");
    const ranges = group.filter((test) => test.kind === "range");
    const sieve = ranges.length > 0 ? rangeSieve(ranges) : equalitySieve(equalities, words);
    return (env: Environment, found: Mask) => {
      const value = read(env);
      // Without a value, each rule has to meet the error itself, to report it.
      if (value !== undefined) sieve(value, found);
    };
  });
}
