import { statSync } from "node:fs";
import { resolve } from "node:path";
import { MustdenyError } from "../../core/errors.ts";
import type { RunContext } from "../../project/kind.ts";
import { loadProject } from "../../project/project.ts";
import type { ReplayJob } from "../replay/job.ts";
import { mergeTallies } from "../replay/merge.ts";
import { replay } from "../replay/replay.ts";
import type { Tally } from "../replay/tally.ts";
import { loadSetup, type Setup } from "../setup.ts";

const MIN_DISTRIBUTED_BYTES = 64 * 1024 * 1024;

/** Which logs to read, and how. */
export type LogSource = Pick<ReplayJob, "files" | "format" | "fields" | "filter" | "window">;

/** A part of a replay, as plain JSON. Whoever runs it must see the same files at the same paths. */
export interface ShardJob {
  format: 1;
  config: string | undefined;
  env: string | undefined;
  drafts: string[];
  hashes: { active: string; candidate: string };
  source: LogSource;
  shard: { index: number; of: number };
}

/** Runs the shards of a replay whose logs are large, in place of this process. */
export interface Distribute {
  shards: number;
  /** 64 MiB by default. */
  minBytes?: number;
  run(jobs: ShardJob[], signal: AbortSignal): Promise<Tally[]>;
}

function jobOf(
  { active, candidate, entities, schema, config }: Setup,
  source: LogSource,
): ReplayJob {
  const { gateway } = config;
  return { active: active.rules, draft: candidate.rules, entities, schema, gateway, ...source };
}

/** Runs one shard. It refuses if the policy on this machine is not the one that was asked for. */
export async function runShard(job: ShardJob, signal?: AbortSignal): Promise<Tally> {
  const setup = loadSetup(loadProject(job), job.drafts);
  const { active, candidate } = job.hashes;
  if (setup.active.identity.hash !== active || setup.candidate.identity.hash !== candidate) {
    throw new MustdenyError(
      "input",
      "The policy's files differ from those that the replay began with.",
    );
  }
  return replay(jobOf(setup, job.source), { signal, shard: job.shard });
}

export async function tallyLogs(
  setup: Setup,
  source: LogSource,
  { signal, progress }: RunContext,
  { drafts = [], distribute }: { drafts?: string[]; distribute?: Distribute },
): Promise<Tally> {
  const bytes = source.files.reduce((sum, file) => sum + statSync(file).size, 0);
  if (
    !distribute ||
    distribute.shards < 2 ||
    bytes < (distribute.minBytes ?? MIN_DISTRIBUTED_BYTES)
  ) {
    const report = (done: number) => progress({ phase: "replaying", done });
    return replay(jobOf(setup, source), { signal, progress: report });
  }
  const { project, active, candidate } = setup;
  const jobs = Array.from(
    { length: distribute.shards },
    (_, index): ShardJob => ({
      format: 1,
      config: project.file,
      env: project.environment,
      drafts: drafts.map((draft) => draft.replace(/(?<==).+/s, (path) => resolve(path))),
      hashes: { active: active.identity.hash, candidate: candidate.identity.hash },
      source,
      shard: { index, of: distribute.shards },
    }),
  );
  const tallies = await distribute.run(jobs, signal);
  if (tallies.length !== jobs.length) {
    throw new MustdenyError("internal", `${tallies.length} of ${jobs.length} shards came back.`);
  }
  return tallies.reduce((merged, tally) => mergeTallies(merged, tally));
}
