import type { Expr } from "../cedar/ast.ts";
import { stringifyJson } from "../cedar/json.ts";
import type { Setup } from "../setup.ts";
import { type Attempt, written } from "./attempt.ts";
import { distance, goalOf, obstacles } from "./goal.ts";
import { movesFor } from "./moves.ts";

/** Requests tried for one goal. A count, and no time limit, so that every run finds the same. */
const MAX_ATTEMPTS = 20_000;
const ATTEMPTS_PER_ENTITY = 10;

type Moves = Iterator<Attempt | undefined>;

/**
 * Requests for which `wanted` is true. It is a best-first search: take the nearest request so far,
 * change one thing that an unmet test reads, and keep the result if that test is nearer to being
 * met. A change that breaks an earlier test waits its turn, and is then repaired the same way.
 */
export function* search(setup: Setup, wanted: Expr, start: Attempt): Generator<Attempt> {
  const { entities } = setup;
  const goal = goalOf(wanted);
  const seen = new Set<string>();
  /** Branches by their distance. At each, the oldest goes first, which keeps witnesses plain. */
  const branches = new Map<number, Set<Moves>>();
  let nearest = 1;

  function* improvements(from: Attempt) {
    for (const test of obstacles(goal, from.request, entities)) {
      const before = distance(test, from.request, entities);
      for (const next of movesFor(setup, from, test)) {
        yield distance(test, next.request, entities) < before ? next : undefined;
      }
    }
  }

  let next: Attempt | undefined = start;
  for (let tried = 0; tried < MAX_ATTEMPTS + ATTEMPTS_PER_ENTITY * entities.size; tried++) {
    const key = next && stringifyJson(written(next));
    if (next && key && !seen.has(key)) {
      seen.add(key);
      const far = distance(goal, next.request, entities);
      if (far === 0) yield next;
      else {
        branches.set(far, (branches.get(far) ?? new Set<Moves>()).add(improvements(next)));
        nearest = Math.min(nearest, far);
      }
    }
    const waiting = branches.get(nearest);
    const [moves] = waiting ?? [];
    if (!waiting || !moves) return;
    const step = moves.next();
    if (step.done && waiting.delete(moves) && waiting.size === 0) {
      branches.delete(nearest);
      nearest = Math.min(1, ...branches.keys());
    }
    next = step.value;
  }
}
