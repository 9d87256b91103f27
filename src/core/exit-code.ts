import { blocks, type Run } from "./run.ts";

export const EXIT = { passed: 0, failed: 1, badInput: 2, unproven: 3 } as const;

function failed({ baseline, results }: Run): boolean {
  if (!baseline) return results.some(blocks);
  return baseline.newFailures.length > 0 || baseline.lostCoverage.length > 0;
}

function unproven(run: Run): boolean {
  const inconclusive = run.baseline?.newlyInconclusive.length ?? run.summary.inconclusive;
  return (
    inconclusive > 0 ||
    run.status === "interrupted" ||
    run.results.length === 0 ||
    Boolean(run.unproven?.length)
  );
}

/**
 * The exit code that the CLI gives for these runs: 1 for a failure, else 3 where proof is
 * missing, else 0. A run that has a `baseline` is judged by what got worse.
 */
export function exitCode(...runs: Run[]): 0 | 1 | 3 {
  if (runs.some(failed)) return EXIT.failed;
  return runs.length === 0 || runs.some(unproven) ? EXIT.unproven : EXIT.passed;
}
