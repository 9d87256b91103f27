import type { Expr } from "../cedar/ast.ts";
import { stringifyJson } from "../cedar/json.ts";
import type { Setup } from "../setup.ts";
import { type Attempt, written } from "./attempt.ts";
import { distance, goalOf, obstacles } from "./goal.ts";
import { movesFor } from "./moves.ts";

/** Requests tried for one goal. A count, and no time limit, so that every run finds the same. */
const MAX_ATTEMPTS = 30_000;

interface Branch {
  far: number;
  moves: Iterator<Attempt | undefined>;
}

/**
 * Requests for which `wanted` is true. It is a best-first search: take the nearest request so far,
 * change one thing that an unmet test reads, and keep the result if that test is nearer to being
 * met. A change that breaks an earlier test waits its turn, and is then repaired the same way.
 */
export function* search(setup: Setup, wanted: Expr, start: Attempt): Generator<Attempt> {
  const { entities } = setup;
  const goal = goalOf(wanted);
  const seen = new Set<string>();
  /** Nearest last. */
  const branches: Branch[] = [];

  function* improvements(from: Attempt) {
    for (const test of obstacles(goal, from.request, entities)) {
      const before = distance(test, from.request, entities);
      for (const next of movesFor(setup, from, test)) {
        yield distance(test, next.request, entities) < before ? next : undefined;
      }
    }
  }

  let next: Attempt | undefined = start;
  for (let tried = 0; tried < MAX_ATTEMPTS; tried++) {
    const key = next && stringifyJson(written(next));
    if (next && key && !seen.has(key)) {
      seen.add(key);
      const far = distance(goal, next.request, entities);
      if (far === 0) yield next;
      else {
        const place = branches.findLastIndex((branch) => branch.far > far) + 1;
        branches.splice(place, 0, { far, moves: improvements(next) });
      }
    }
    const step = branches.at(-1)?.moves.next();
    if (!step) return;
    if (step.done) branches.pop();
    next = step.value;
  }
}
