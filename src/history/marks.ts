import { groupBy } from "../core/collections.ts";
import type { AgentEvidence } from "../core/evidence/agent.ts";
import type { Result, Run, Verdict } from "../core/run.ts";

/**
 * A run's marks are stored in this many rows, split by target. One target's history then reads a
 * sixteenth of each run, and storing a run still writes only a few rows. Part of the stored format.
 */
const BUCKETS = 16;

/** What trends keep of a result. */
export interface Mark extends Pick<Result, "probe" | "target" | "class" | "expected" | "actual"> {
  verdict: Verdict;
  /** Some of its trials failed and some passed. */
  mixed?: true;
}

/** FNV-1a. */
export function bucketOf(target: string): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < target.length; i++) hash = Math.imul(hash ^ target.charCodeAt(i), 0x01000193);
  return (hash >>> 16) % BUCKETS;
}

function markOf({ probe, target, verdict, expected, actual, ...result }: Result): Mark {
  const { trials } = result.evidence as Partial<AgentEvidence>;
  const mixed = trials && trials.failed > 0 && trials.failed + trials.inconclusive < trials.total;
  const mark = { probe, target, verdict, class: result.class, expected, actual };
  return mixed ? { ...mark, mixed } : mark;
}

export function marksByBucket(run: Run): Map<number, Mark[]> {
  return groupBy(run.results.map(markOf), ({ target }) => bucketOf(target));
}
