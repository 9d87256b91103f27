import { groupBy } from "../../core/collections.ts";
import type { Constraint, Rule } from "./ast.ts";
import { changesHierarchy, type Environment, lineageOf } from "./environment.ts";
import { type Mask, maskOf } from "./mask.ts";
import type { Entities } from "./request.ts";
import { valueSieves } from "./value-index.ts";
import type { Uid } from "./values.ts";

/** The rules that may still match a request, going by one of its parts. */
type Sieve = (env: Environment) => Mask;

const MAX_CACHE_SIZE = 250_000;
const FEW_ENTITIES = 1000;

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
  const remember = (key: string, fresh: Mask) => {
    const mask = distinct.get(fresh.join()) ?? fresh;
    distinct.set(fresh.join(), mask);
    cache.set(key, mask);
    return mask;
  };
  return (env) => {
    const uid = pick(env);
    if (cachedFor !== env.entities || cache.size + distinct.size * words > MAX_CACHE_SIZE) {
      cachedFor = env.entities;
      cache.clear();
      distinct.clear();
    }
    if (changesHierarchy(env.request)) {
      const lineage = [...lineageOf(uid.text, env)];
      const named = lineage.filter((text) => byEntity.has(text));
      // No entity's text holds a line break.
      const key = `${byEntity.has(uid.text) ? uid.text : uid.type}\n${named.join("\n")}`;
      return cache.get(key) ?? remember(key, compute(uid, named));
    }
    const cached = cache.get(uid);
    if (cached) return cached;
    // Entities that nothing names differ only by type, however many a log holds.
    const stored = env.entities.get(uid.text);
    const key = stored || byEntity.has(uid.text) ? uid.text : uid.type;
    const mask = cache.get(key) ?? remember(key, compute(uid, lineageOf(uid.text, env)));
    if (stored?.uid === uid || cache.size < FEW_ENTITIES) cache.set(uid, mask);
    return mask;
  };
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
    for (const sieve of values) sieve(env, found);
    return found;
  };
}
