import type { Matches } from "../cedar/evaluator.ts";
import type { Request } from "../cedar/request.ts";
import type { Place } from "./tally.ts";

/** An event for the referee, with what each policy's rules did with it. */
export interface Sample {
  place: Place;
  request: Request;
  active: Matches;
  draft: Matches;
}

/**
 * Picks the events of one chunk for the referee, which is a thousand times slower than we are.
 * It looks hardest at the start, and prefers events that the rules treat in a new way. The choice
 * depends on the chunk alone, so shards pick what a single replay would.
 */
export function sampler(chunkIndex: number): (matches: Matches, changed: boolean) => boolean {
  const quota = chunkIndex === 0 ? 20 : Number(chunkIndex % 32 === 1);
  const left = { changed: Math.ceil(quota / 2), same: quota };
  const seen = new Set<string>();
  let passed = 0;
  return ({ matched, errors }, changed) => {
    if ((changed ? left.changed : left.same) === 0) return false;
    const way = `${matched}/${errors.map(({ index }) => index)}`;
    if (seen.has(way) && ++passed % 100 !== 0) return false;
    seen.add(way);
    left[changed ? "changed" : "same"]--;
    return true;
  };
}
