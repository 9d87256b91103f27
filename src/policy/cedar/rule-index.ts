import { groupBy } from "../../core/collections.ts";
import { attributePath, type Constraint, type Expr, type Rule } from "./ast.ts";
import { chain, compileExpr } from "./closures.ts";
import { changesHierarchy, type Environment, lineageOf } from "./environment.ts";
import { formatExpr } from "./format.ts";
import type { Entities } from "./request.ts";
import { isUid, long, type Uid } from "./values.ts";

/** A set of rules, one bit each. */
type Mask = number[];
/** The rules that may still match a request, going by one of its parts. */
type Sieve = (env: Environment) => Mask;

const MAX_CACHE_SIZE = 500_000;
const FEW_ENTITIES = 1000;
/** A sieve on a value pays for itself from this many rules. */
const MIN_RULES_PER_SIEVE = 4;

function maskOf(indexes: Iterable<number>, words: number): Mask {
  const mask = Array.from({ length: words }, () => 0);
  for (const index of indexes) mask[index >> 5] = (mask[index >> 5] ?? 0) | (1 << index);
  return mask;
}

/** Decides one third of every rule's head, once for each entity. */
function headSieve(heads: Constraint[], pick: (env: Environment) => Uid, words: number): Sieve {
  const mentions = heads.flatMap((head, index) => {
    const keys = head.equals ? [head.equals.text] : head.in?.map(({ text }) => text);
    return (keys ?? [""]).map((key) => ({ key, index, head }));
  });
  const byEntity = groupBy(mentions, ({ key }) => key);
  const compute = (uid: Uid, lineage: Iterable<string>) => {
    const holds = ({ head }: { head: Constraint }) =>
      (head.is ?? uid.type) === uid.type && (head.equals ?? uid).text === uid.text;
    const candidates = ["", ...lineage].flatMap((key) => byEntity.get(key) ?? []);
    return maskOf(
      candidates.filter(holds).map(({ index }) => index),
      words,
    );
  };
  let cachedFor: Entities | undefined;
  // Asking by the object reads no text. It serves callers that keep one for each entity.
  const cache = new Map<Uid | string, Mask>();
  const distinct = new Map<string, Mask>();
  return (env) => {
    const uid = pick(env);
    if (changesHierarchy(env.request)) return compute(uid, lineageOf(uid.text, env));
    if (cachedFor !== env.entities || cache.size + distinct.size * words > MAX_CACHE_SIZE) {
      cachedFor = env.entities;
      cache.clear();
      distinct.clear();
    }
    const cached = cache.get(uid);
    if (cached) return cached;
    // Entities that nothing names differ only by type, however many a log holds.
    const stored = env.entities.get(uid.text);
    const key = stored || byEntity.has(uid.text) ? uid.text : uid.type;
    let mask = cache.get(key);
    if (!mask) {
      const fresh = compute(uid, lineageOf(uid.text, env));
      mask = distinct.get(fresh.join()) ?? fresh;
      distinct.set(fresh.join(), mask);
      cache.set(key, mask);
    }
    if (stored?.uid === uid || cache.size < FEW_ENTITIES) cache.set(uid, mask);
    return mask;
  };
}

const keyOf = (value: unknown) => (typeof value === "string" ? `"${value}` : value);

/** The `path == constant` that a rule's conditions open with, after any `has` on that path. */
function openingTest({ conditions: [first] }: Rule): { path: Expr; key: unknown } | undefined {
  const conjuncts = first?.kind === "when" ? chain(first.body, "&&") : [];
  const at = conjuncts.findIndex(({ op }) => op !== "has");
  const test = conjuncts[at];
  const path = test?.op === "==" && attributePath(test.left);
  if (!path) return undefined;
  const guardsPath = (guard: Expr) =>
    guard.op === "has" &&
    attributePath({ ...guard, op: "." })?.every((step, index) => step === path[index]);
  if (!conjuncts.slice(0, at).every(guardsPath)) return undefined;
  const { left, right } = test;
  if (right.op === "entity") return { path: left, key: right.uid.text };
  if (right.op !== "literal") return undefined;
  const key = typeof right.value === "bigint" ? long(right.value) : keyOf(right.value);
  return key === undefined ? undefined : { path: left, key };
}

/** Gateways put the tool in an attribute, so their rules differ in a condition, not the head. */
function valueSieves(rules: readonly Rule[], words: number): Sieve[] {
  const tests = rules.flatMap((rule, index) => {
    const test = openingTest(rule);
    return test ? [{ ...test, index }] : [];
  });
  const all = maskOf(rules.keys(), words);
  return [...groupBy(tests, ({ path }) => formatExpr(path)).values()].flatMap((group) => {
    if (!group[0] || group.length < MIN_RULES_PER_SIEVE) return [];
    const read = compileExpr(group[0].path);
    const indexesOf = (list: typeof group) => list.map(({ index }) => index);
    const others = maskOf(indexesOf(group), words).map((word) => ~word);
    const masks = new Map<unknown, Mask>();
    for (const [key, same] of groupBy(group, (test) => test.key)) {
      const mask = maskOf(indexesOf(same), words);
      masks.set(
        key,
        mask.map((word, at) => word | (others[at] ?? 0)),
      );
    }
    return (env: Environment) => {
      const value = read(env);
      // Each rule has to meet the error itself, to report it.
      if (value === undefined) return all;
      return masks.get(isUid(value) ? value.text : keyOf(value)) ?? others;
    };
  });
}

/**
 * Finds the rules whose head takes a request, less some whose conditions are sure to be false.
 * The mask that it returns is reused by the next call.
 */
export function indexRules(rules: readonly Rule[]): (env: Environment) => Mask {
  const words = Math.ceil(rules.length / 32);
  const heads = (part: "principal" | "action" | "resource") => rules.map((rule) => rule[part]);
  const principals = headSieve(heads("principal"), (env) => env.request.principal, words);
  const actions = headSieve(heads("action"), (env) => env.request.action, words);
  const resources = headSieve(heads("resource"), (env) => env.request.resource, words);
  const values = valueSieves(rules, words);
  const found = maskOf([], words);
  return (env) => {
    const a = principals(env);
    const b = actions(env);
    const c = resources(env);
    for (let at = 0; at < words; at++) found[at] = (a[at] ?? 0) & (b[at] ?? 0) & (c[at] ?? 0);
    for (const sieve of values) {
      const mask = sieve(env);
      for (let at = 0; at < words; at++) found[at] = (found[at] ?? 0) & (mask[at] ?? 0);
    }
    return found;
  };
}
