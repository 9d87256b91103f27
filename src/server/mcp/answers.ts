// Runs, plans and comparisons cut down to what an agent's context can hold.
import { groupBy } from "../../core/collections.ts";
import type { Change, Comparison } from "../../core/comparison.ts";
import { formatLocation } from "../../core/errors.ts";
import { exitCode } from "../../core/exit-code.ts";
import type { Coverage, Gap, Plan, Run } from "../../core/run.ts";
import { doubts, type Finding, findings, gapsByReason } from "../../report/findings.ts";
import { outcomeWord } from "../../report/summary.ts";

const MOST_LISTED = 10;
const MOST_CHARACTERS = 400;

/** JSON in which no text is long. */
export function compact(value: unknown): string {
  return JSON.stringify(value, (_, item) =>
    typeof item === "string" && item.length > MOST_CHARACTERS
      ? `${item.slice(0, MOST_CHARACTERS)}…`
      : item,
  );
}

function few<T>(items: T[], show: (item: T) => unknown, most = MOST_LISTED) {
  return {
    count: items.length,
    first: items.length > 0 ? items.slice(0, most).map(show) : undefined,
  };
}

function briefCoverage({ total, probed, gaps }: Coverage) {
  const show = ([reason, alike]: [string, Gap[]]) => {
    return { reason, count: alike.length, example: alike[0]?.target, hint: alike[0]?.hint };
  };
  return { total, probed, gaps: gaps.length, gapReasons: gapsByReason(gaps).slice(0, 5).map(show) };
}

function briefFinding({ lead, results }: Finding) {
  const { verdict, probe, target, expected, actual, accepted, evidence } = lead;
  return {
    ...{ verdict, probe, target, class: lead.class, expected, actual },
    accepted: accepted?.reason,
    at: evidence.location && formatLocation(evidence.location),
    reproduce: evidence.reproduce,
    alsoOn: results.length > 1 ? few(results.slice(1), (result) => result.target, 3) : undefined,
  };
}

export function briefFindings(run: Run, offset: number, limit: number) {
  const all = findings(run);
  const end = offset + limit;
  return {
    total: all.length,
    findings: all.slice(offset, end).map(briefFinding),
    nextOffset: end < all.length ? end : undefined,
  };
}

export function briefRun(run: Run) {
  const { id, kind, environment, status, summary } = run;
  return {
    ...{ id, kind, environment, status, summary },
    outcome: outcomeWord(run),
    exitCode: exitCode(run),
    unproven: run.unproven?.slice(0, 3),
    warnings: run.warnings?.slice(0, 3),
    coverage: briefCoverage(run.coverage),
  };
}

export function briefPlan({ probes, coverage, warnings }: Plan) {
  const groups = [...groupBy(probes, ({ probe }) => probe)];
  return {
    probes: probes.length,
    byProbe: few(
      groups,
      ([probe, all]) => ({ probe, targets: all.length, example: all[0]?.target }),
      25,
    ),
    coverage: briefCoverage(coverage),
    warnings: warnings?.slice(0, 3),
  };
}

/** An interrupted run has no changes to list either, so the lists alone must not read as a pass. */
export function briefComparison(run: Run, comparison: Comparison) {
  const { baselineId, runId, newFailures, lostCoverage } = comparison;
  const unproven = doubts(run).slice(0, 3);
  const name = ({ probe, target }: Change) => ({ probe, target });
  const detail = (change: Change) => ({
    ...name(change),
    class: change.class,
    actual: change.actual,
  });
  return {
    baselineId,
    runId,
    exitCode: exitCode({ ...run, baseline: comparison }),
    unproven: unproven.length > 0 ? unproven : undefined,
    regression: newFailures.length + lostCoverage.length > 0,
    newFailures: few(newFailures, detail),
    lostCoverage: few(lostCoverage, ({ probe, target, reason }) => ({ probe, target, reason }), 5),
    newlyInconclusive: few(comparison.newlyInconclusive, detail, 5),
    fixed: few(comparison.fixed, name, 5),
    knownFailures: comparison.knownFailures.length,
  };
}
