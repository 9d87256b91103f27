/**
 * A job is the row of a run that has not ended. Each claim raises its `attempt`, and every later
 * write names that number, so a worker that has been replaced can change nothing.
 */
import type { RunEntry } from "../../core/api.ts";
import type { Progress } from "../../core/progress.ts";
import { type Run, summarize } from "../../core/run.ts";
import { type Query, sql } from "../../history/database.ts";
import { ofRun } from "../../history/runs.ts";
import { endingQueries, insertEntry } from "../../history/save.ts";
import type { Store } from "../../history/store.ts";
import { noOutcome } from "../../runner/make-run.ts";
import { auditQuery } from "../audit.ts";
import type { Tenant } from "../tenant.ts";

export interface Job {
  entry: RunEntry;
  attempt: number;
  /** How many workers died while they had it. */
  deaths: number;
  cancelled: boolean;
  progress?: Progress;
}

async function selectJobs({ db, project }: Store, filter: Query): Promise<Job[]> {
  // The subqueries keep the planner on this small table, however many runs are stored.
  const ownRun = sql`from runs where runs.project = jobs.project and runs.id = jobs.id`;
  const rows = await db.all<
    Pick<Job, "attempt" | "deaths"> & { entry: string; cancelled: number; progress: string | null }
  >(sql`
    select attempt, deaths, cancelled, progress,
      (select entry ${ownRun}) as entry, (select created_at ${ownRun}) as created_at
    from jobs where project = ${project} ${filter}`);
  return rows.map(({ entry, attempt, deaths, cancelled, progress }) => ({
    entry: JSON.parse(entry),
    attempt,
    deaths,
    cancelled: cancelled === 1,
    progress: progress ? JSON.parse(progress) : undefined,
  }));
}

/** Oldest first. */
export function listJobs(store: Store): Promise<Job[]> {
  return selectJobs(store, sql`order by created_at, id`);
}

export async function findJob(store: Store, id: string): Promise<Job | undefined> {
  return (await selectJobs(store, sql`and id = ${id}`))[0];
}

export async function countJobs({ db, project }: Store): Promise<number> {
  const [row] = await db.all<{ n: number }>(
    sql`select count(*) as n from jobs where project = ${project}`,
  );
  return Number(row?.n);
}

/** Durable once it resolves. Resolves to false if a run has that id already. */
export async function addJob(
  store: Store,
  run: Pick<RunEntry, "id" | "kind" | "environment" | "startedBy">,
  actor: string,
): Promise<boolean> {
  const detail = [run.kind, run.environment].filter(Boolean).join(" ");
  const added = await store.db.write(
    insertEntry(store, { ...run, status: "queued", startedAt: new Date().toISOString() }),
    sql`insert into jobs (project, id) values (${store.project}, ${run.id})`,
    auditQuery(store, { actor, action: "run.start", subject: run.id, detail }),
  );
  return added > 0;
}

const held = (store: Store, { entry, attempt }: Job) =>
  sql`${ofRun(store, entry.id)} and attempt = ${attempt}`;

async function advance(store: Store, job: Job, changes: Partial<Job>): Promise<Job | undefined> {
  const next = { ...job, ...changes, attempt: job.attempt + 1 };
  const changed = await store.db.write(
    sql`update jobs set attempt = ${next.attempt}, deaths = ${next.deaths}, progress = null
      where ${held(store, job)}`,
    sql`update runs set entry = ${JSON.stringify(next.entry)} where ${ofRun(store, job.entry.id)}`,
  );
  return changed > 0 ? next : undefined;
}

/** Call it with the job's lock in hand: one that is still `running` then has lost its worker. */
export function claimJob(store: Store, job: Job): Promise<Job | undefined> {
  return advance(store, job, {
    deaths: job.deaths + Number(job.entry.status === "running"),
    entry: { ...job.entry, status: "running", startedAt: new Date().toISOString() },
  });
}

export async function requeueJob(store: Store, job: Job): Promise<void> {
  await advance(store, job, { entry: { ...job.entry, status: "queued" } });
}

export async function noteProgress(store: Store, job: Job, progress: Progress): Promise<void> {
  const json = JSON.stringify(progress);
  await store.db.write(sql`update jobs set progress = ${json} where ${held(store, job)}`);
}

export async function markCancelled(store: Store, id: string, actor: string): Promise<void> {
  await store.db.write(
    sql`update jobs set cancelled = 1 where ${ofRun(store, id)} and cancelled = 0`,
    auditQuery(store, { actor, action: "run.cancel", subject: id }),
  );
}

/** Turns the job into a stored Run. Of all who try, it resolves to true for exactly one. */
export async function endJob(store: Store, job: Job, run: Run): Promise<boolean> {
  const ended = await store.db.write(
    sql`delete from jobs where ${held(store, job)}`,
    ...(await endingQueries(store, run, job.entry.startedBy)),
  );
  return ended > 0;
}

/** The Run of a job that ends with nothing to show. */
export function emptyRun({ project }: Tenant, { entry }: Job, reason: string): Run {
  const { id, kind, environment, startedAt } = entry;
  const times = { startedAt, finishedAt: new Date().toISOString() };
  const head = { format: 1 as const, id, kind, project: project.name, environment, ...times };
  return { ...head, summary: summarize([]), ...noOutcome(reason) };
}
