import { Argument, type Command } from "commander";
import { describeError, MustdenyError } from "../core/errors.ts";
import { EXIT } from "../core/exit-code.ts";
import { KINDS, type KindName, type Run } from "../core/run.ts";
import { withLazyStore } from "../history/store.ts";
import type { Project } from "../project/project.ts";
import { checkReportFiles } from "../report/index.ts";
import { configuredKinds, loadKind } from "../runner/kinds.ts";
import { requireConfig } from "../runner/require-config.ts";
import { type RunFlags, withRunFlags } from "./flags.ts";
import { tell } from "./output.ts";
import { interruption, present, runWithProgress } from "./perform.ts";

type Flags = RunFlags & { changedSince?: string };

async function chooseKinds(project: Project, named: KindName[], { changedSince }: Flags) {
  const configured = configuredKinds(project);
  const kinds = named.length > 0 ? [...new Set(named)] : configured;
  const missing = kinds.find((kind) => !configured.includes(kind));
  if (missing || kinds.length === 0) {
    throw new MustdenyError(
      "config",
      `There is no ${missing ?? KINDS.join(" or ")} section to run.`,
      {
        location: project.locate([]),
      },
    );
  }
  // Listing a kind's inputs checks its section, so a slip in the last is told before the first runs.
  for (const kind of kinds) (await loadKind(kind)).inputs(project);
  if (changedSince === undefined) return kinds;
  const { changedKinds } = await import("../runner/changed.ts");
  const { changed, warnings } = await changedKinds(project, kinds, changedSince);
  for (const warning of warnings) tell(`warning: ${warning}`);
  const skipped = kinds.filter((kind) => !changed.includes(kind));
  if (skipped.length > 0) tell(`Not run, since nothing they watch changed: ${skipped.join(", ")}.`);
  return changed;
}

/** The kinds that the baseline holds a run of. The others are judged on their own. */
async function baselineKinds(project: Project, kinds: KindName[], baseline?: string) {
  if (baseline === undefined) return [];
  const { referencedRuns } = await import("../history/reference.ts");
  const runs = await withLazyStore(project, (store) => referencedRuns(baseline, store));
  const lacking = kinds.filter((kind) => !runs.some((run) => run.kind === kind));
  const told = `The baseline ${baseline} holds no ${lacking.join(" or ")} run`;
  if (lacking.length === kinds.length) throw new MustdenyError("usage", `${told}.`);
  if (lacking.length > 0) tell(`${told}, so every failure there counts.`);
  return runs.map(({ kind }) => kind);
}

/** `--only` that picks one kind's probes leaves the other kinds out; it does not fail them. */
function isLeftOut({ only, results, status, baseline }: Run): boolean {
  return !!only && results.length === 0 && status === "complete" && !baseline?.lostCoverage.length;
}

async function runKinds(named: KindName[], flags: Flags): Promise<void> {
  const { config, env, only } = flags;
  checkReportFiles(flags.report ?? []);
  const project = requireConfig(config, env);
  const kinds = await chooseKinds(project, named, flags);
  if (kinds.length === 0) {
    await present([], flags);
    // That no kind is affected is an answer, unlike a run that has no results.
    process.exitCode = EXIT.passed;
    return;
  }
  const based = await baselineKinds(project, kinds, flags.baseline);

  const signal = interruption();
  const runs: Run[] = [];
  let refused = false;
  for (const kind of kinds) {
    if (signal.aborted) break;
    const baseline = based.includes(kind) ? flags.baseline : undefined;
    try {
      runs.push(await runWithProgress({ kind, config, env, only, baseline, signal }));
    } catch (error) {
      if (runs.length === 0) throw error;
      // What has been found is still told.
      tell(`${kind} did not run. ${describeError(error)}`);
      refused = true;
    }
  }

  const selected = runs.filter((run) => !isLeftOut(run));
  await present(selected.length > 0 ? selected : runs, flags);
  if (refused && process.exitCode !== EXIT.failed) process.exitCode = EXIT.badInput;
  if (signal.aborted) process.exitCode ||= EXIT.unproven;
}

export function define(command: Command): void {
  withRunFlags(command)
    .addArgument(new Argument("[kinds...]", "the default is every configured kind").choices(KINDS))
    .option("--changed-since <ref>", "only the kinds whose files changed since this git ref")
    .action(runKinds);
}
