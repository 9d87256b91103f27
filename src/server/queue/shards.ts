import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Lock, sql } from "../../history/database.ts";
import { ofRun } from "../../history/runs.ts";
import type { Store } from "../../history/store.ts";

const POLL_MS = 200;

/** Where a worker could not replay a shard, the run's own process does. */
export type ShardOutcome = { tally: unknown } | { failed: true };

const ofShard = ({ project }: Store, shard: string) =>
  sql`project = ${project} and shard = ${shard}`;

export function lockShard({ db, project }: Store, shard: string): Promise<Lock | undefined> {
  return db.tryLock(`shard ${project} ${shard}`, { transient: true });
}

export async function openShards({ db, project }: Store): Promise<string[]> {
  const rows = await db.all<{ shard: string }>(
    sql`select shard from shards where project = ${project} and outcome is null`,
  );
  return rows.map(({ shard }) => shard);
}

export async function readShard(store: Store, shard: string) {
  const [row] = await store.db.all<{ task: string; outcome: string | null }>(
    sql`select task, outcome from shards where ${ofShard(store, shard)}`,
  );
  if (!row) return undefined;
  const outcome: ShardOutcome | undefined = row.outcome ? JSON.parse(row.outcome) : undefined;
  return { task: JSON.parse(row.task) as unknown, outcome };
}

export async function endShard(store: Store, shard: string, outcome: ShardOutcome): Promise<void> {
  const json = JSON.stringify(outcome);
  await store.db.write(sql`update shards set outcome = ${json} where ${ofShard(store, shard)}`);
}

/**
 * Offers a run's shards to every worker, and resolves to their tallies in order. It replays
 * whichever nobody has, so it ends even if it is alone or the others die.
 */
export async function shareShards<Task, Tally>(
  store: Store,
  runId: string,
  tasks: Task[],
  replay: (task: Task) => Promise<Tally>,
  signal: AbortSignal,
): Promise<Tally[]> {
  const shards = new Map(tasks.map((task) => [randomUUID() as string, task]));
  await store.db.write(sql`delete from shards where ${ofRun(store, runId)}`);
  for (const [shard, task] of shards) {
    await store.db.write(sql`
      insert into shards (project, id, shard, task)
      values (${store.project}, ${runId}, ${shard}, ${JSON.stringify(task)})`);
  }

  const tallies = new Map<string, Tally>();
  async function settle(shard: string, task: Task): Promise<void> {
    const outcome = (await readShard(store, shard))?.outcome;
    if (outcome && "tally" in outcome) return void tallies.set(shard, outcome.tally as Tally);
    const tally = await replay(task);
    await endShard(store, shard, { tally });
    tallies.set(shard, tally);
  }
  while (tallies.size < shards.size) {
    for (const [shard, task] of shards) {
      signal.throwIfAborted();
      const lock = !tallies.has(shard) && (await lockShard(store, shard));
      if (lock) await settle(shard, task).finally(lock.release);
    }
    if (tallies.size < shards.size) await sleep(POLL_MS);
  }
  return [...shards.keys()].map((shard) => tallies.get(shard) as Tally);
}
