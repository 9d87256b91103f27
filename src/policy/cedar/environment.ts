import type { Entities, Entity, Request } from "./request.ts";
import { typeOf, type Uid, type Value } from "./values.ts";

/** One evaluation: its inputs, and why the last expression that gave nothing did so. */
export interface Environment {
  request: Request;
  entities: Entities;
  error: string;
  lacks: string | undefined;
}

/** A compiled expression. An error is `undefined`, since a throw costs more than a decision. */
export type Compiled = (env: Environment) => Value | undefined;

export function fail(env: Environment, message: string, lacks?: string): undefined {
  env.error = message;
  env.lacks = lacks;
  return undefined;
}

/** Fails on a value of the wrong type, or passes on the failure that left no value. */
export function mistyped(env: Environment, value: Value | undefined, wanted: string): undefined {
  if (value === undefined) return undefined;
  return fail(env, `type error: expected ${wanted}, got ${typeOf(value)}`);
}

/** What the request itself says of an entity. */
export function supplied({ entities }: Request, text: string): Entity | undefined {
  if (entities) for (const entity of entities) if (entity.uid.text === text) return entity;
  return undefined;
}

/** Whether the request gives any entity a parent, so that nothing cached about them holds. */
export function changesHierarchy({ entities }: Request): boolean {
  if (entities) for (const entity of entities) if (entity.parents.length > 0) return true;
  return false;
}

/** The texts of an entity and all of its ancestors. */
export function lineageOf(text: string, { request, entities }: Environment): Set<string> {
  const lineage = new Set([text]);
  for (const member of lineage) {
    for (const parent of entities.get(member)?.parents ?? []) lineage.add(parent.text);
    for (const parent of supplied(request, member)?.parents ?? []) lineage.add(parent.text);
  }
  return lineage;
}

const MAX_CACHED_ANCESTORS = 500_000;
const caches = new WeakMap<Entities, { size: number; lineages: Map<string, Set<string>> }>();

/** Cedar's `in`, between two entities. */
export function isIn({ text }: Uid, group: Uid, env: Environment): boolean {
  if (text === group.text) return true;
  if (changesHierarchy(env.request)) return lineageOf(text, env).has(group.text);
  let cache = caches.get(env.entities);
  let lineage = cache?.lineages.get(text);
  if (!lineage) {
    const stored = env.entities.get(text);
    if (!stored) return false;
    if (!cache || cache.size > MAX_CACHED_ANCESTORS) {
      cache = { size: 0, lineages: new Map() };
      caches.set(env.entities, cache);
    }
    lineage = lineageOf(stored.uid.text, env);
    cache.lineages.set(stored.uid.text, lineage);
    cache.size += lineage.size;
  }
  return lineage.has(group.text);
}
