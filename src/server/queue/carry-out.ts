import { setTimeout as sleep } from "node:timers/promises";
import type { Progress } from "../../core/progress.ts";
import type { Run } from "../../core/run.ts";
import { pruneExpired } from "../../history/prune.ts";
import { endShard, readShard } from "../../history/shards.ts";
import { loadKind } from "../../runner/kinds.ts";
import { isolate } from "../isolate.ts";
import { isLocal } from "../local-runs.ts";
import { log } from "../log.ts";
import type { ServerSettings } from "../settings.ts";
import type { Tenant } from "../tenant.ts";
import { notify } from "../webhook.ts";
import { claimJob, emptyRun, endJob, findJob, type Job, noteProgress, requeueJob } from "./jobs.ts";

/** A run that takes its worker down with it must not take down every worker in turn. */
const MAX_DEATHS = 2;
const WATCH_MS = 250;
const STORE_RETRY_MS = 2_000;
export const CANCELLED = "It was cancelled.";

/** What a worker brings to one piece of work, whose lock it holds. */
export interface Shift {
  tenant: Tenant;
  settings: ServerSettings;
  stopping: AbortSignal;
  lost: AbortSignal;
}

/** Passes progress on to the store, and aborts `halt` once the run is cancelled or overdue. */
async function watch(
  { tenant, settings }: Shift,
  job: Job,
  live: { progress?: Progress; ended: boolean },
  halt: AbortController,
): Promise<void> {
  const deadline = Date.now() + settings.timeout;
  let noted: Progress | undefined;
  while (!live.ended) {
    if (Date.now() > deadline) halt.abort("It took longer than server.timeout.");
    try {
      const { progress } = live;
      if (progress && progress !== noted) await noteProgress(tenant.store, job, progress);
      noted = progress;
      const current = await findJob(tenant.store, job.entry.id);
      if (current?.cancelled) halt.abort(CANCELLED);
      if (current?.attempt !== job.attempt) halt.abort("Another worker took it over.");
    } catch {
      // The store may be back before the run ends, and that is when it is needed.
    }
    await sleep(WATCH_MS);
  }
}

/** Undoes what a process that died left behind, and says so if it cannot. */
async function recover({ tenant, settings }: Shift, job: Job, reason: string): Promise<Run> {
  const { kind, environment } = job.entry;
  const run = emptyRun(tenant, job, reason);
  if (!(await loadKind(kind)).recover) return run;
  const task = { type: "recover", kind, env: environment } as const;
  const ending = await isolate(tenant, task, { signal: AbortSignal.timeout(settings.timeout) });
  if ("value" in ending) return run;
  return {
    ...run,
    warnings: [`What it changed is left for the next run to restore: ${ending.error}`],
  };
}

/** The job's Run, or nothing if it should go back in the queue. */
async function attempt(shift: Shift, job: Job): Promise<Run | undefined> {
  const { tenant, stopping, lost } = shift;
  const { id, kind, environment } = job.entry;
  if (job.cancelled) return recover(shift, job, CANCELLED);
  if (job.deaths >= MAX_DEATHS) return recover(shift, job, "Its worker died twice while it ran.");

  const halt = new AbortController();
  const live: { progress?: Progress; ended: boolean } = { ended: false };
  void watch(shift, job, live, halt);
  const ending = await isolate<Run>(
    tenant,
    { type: "run", id, kind, env: environment },
    {
      signal: AbortSignal.any([halt.signal, stopping, lost]),
      onProgress: (progress) => Object.assign(live, { progress }),
    },
  );
  live.ended = true;

  if ("value" in ending && ending.value.status === "complete") return ending.value;
  const reason: string | undefined = halt.signal.reason;
  if (!reason && (stopping.aborted || lost.aborted)) return undefined;
  if ("value" in ending) {
    const run = ending.value;
    return reason ? { ...run, unproven: [reason, ...(run.unproven ?? [])] } : run;
  }
  if (ending.died) return recover(shift, job, reason ?? ending.error);
  return emptyRun(tenant, job, reason ?? `It could not start: ${ending.error}`);
}

/** A verdict must outlast a full disk or a database that restarts, so this keeps trying. */
async function keep({ tenant, stopping }: Shift, job: Job, run: Run, told: string) {
  for (;;) {
    try {
      return await endJob(tenant.store, job, run);
    } catch (error) {
      log(`Not stored yet: ${told}`, error);
      if (stopping.aborted) return false;
      await sleep(STORE_RETRY_MS);
    }
  }
}

export async function carryOutRun(shift: Shift, id: string): Promise<void> {
  const { tenant } = shift;
  const { store, project } = tenant;
  const waiting = await findJob(store, id);
  const job = waiting && (await claimJob(store, waiting));
  if (!job) return;
  const name = `${project.name}: ${job.entry.kind} run ${id}`;
  log(`${name} started`);

  const run = await attempt(shift, job);
  if (!run) return requeueJob(store, job);
  const { pass, fail, inconclusive } = run.summary;
  const counts = `${pass} passed, ${fail} failed, ${inconclusive} inconclusive`;
  if (!(await keep(shift, job, run, `${name} (${counts})`))) return;
  log([`${name} ${run.status}: ${counts}.`, ...(run.unproven ?? [])].join(" "));
  if (!isLocal(job.entry) && !run.unproven?.includes(CANCELLED)) {
    await notify(tenant, run).catch((error) => log(`${name}: the webhook failed`, error));
  }
  await pruneExpired(store);
}

export async function carryOutShard(shift: Shift, id: string): Promise<void> {
  const { tenant, settings, stopping, lost } = shift;
  const shard = await readShard(tenant.store, id);
  if (!shard || shard.outcome) return;
  const name = `${tenant.project.name}: replay shard ${id}`;
  log(`${name} started`);
  const signal = AbortSignal.any([stopping, lost, AbortSignal.timeout(settings.timeout)]);
  const ending = await isolate(tenant, { type: "shard", shard: shard.task }, { signal });
  // A shard that was cut short has counted only some of its lines.
  const whole = "value" in ending && !signal.aborted;
  await endShard(tenant.store, id, whole ? { tally: ending.value } : { failed: true });
  log(
    whole ? `${name} complete` : `${name} handed back`,
    "error" in ending ? ending.error : undefined,
  );
}
