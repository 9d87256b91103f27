import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { groupBy } from "../core/collections.ts";
import { type Lock, sql } from "./database.ts";
import type { Store } from "./store.ts";

const POLL_MS = 200;

/** Where a worker could not replay a shard, the process that offered it does. */
type ShardOutcome = { tally: unknown } | { failed: true };

const ofShard = ({ project }: Store, id: string) => sql`project = ${project} and id = ${id}`;

/** Whoever holds a shard's lock is replaying it. Whoever holds a batch's awaits its shards. */
export function lockShard({ db, project }: Store, id: string): Promise<Lock | undefined> {
  return db.tryLock(`shard ${project} ${id}`, { transient: true });
}

async function dropBatch({ db, project }: Store, batch: string, lock: Lock): Promise<void> {
  const query = sql`delete from shards where project = ${project} and batch = ${batch}`;
  await db.write(query).finally(lock.release);
}

/** The shards that are still wanted. Those of a process that died are dropped on the way. */
export async function openShards(store: Store): Promise<string[]> {
  const rows = await store.db.all<{ id: string; batch: string; open: boolean }>(
    sql`select id, batch, outcome is null as open from shards where project = ${store.project}`,
  );
  const ids: string[] = [];
  for (const [batch, shards] of groupBy(rows, (row) => row.batch)) {
    const abandoned = await lockShard(store, batch);
    if (abandoned) await dropBatch(store, batch, abandoned);
    else ids.push(...shards.filter(({ open }) => open).map(({ id }) => id));
  }
  return ids;
}

export async function readShard(store: Store, id: string) {
  const [row] = await store.db.all<{ task: string; outcome: string | null }>(
    sql`select task, outcome from shards where ${ofShard(store, id)}`,
  );
  if (!row) return undefined;
  const outcome: ShardOutcome | undefined = row.outcome ? JSON.parse(row.outcome) : undefined;
  return { task: JSON.parse(row.task) as unknown, outcome };
}

export async function endShard(store: Store, id: string, outcome: ShardOutcome): Promise<void> {
  const json = JSON.stringify(outcome);
  await store.db.write(sql`update shards set outcome = ${json} where ${ofShard(store, id)}`);
}

/**
 * Offers tasks to every worker, and resolves to their tallies in order. It replays whichever
 * nobody has, so it ends even if it is alone or the others die.
 */
export async function shareShards<Task, Tally>(
  store: Store,
  tasks: Task[],
  replay: (task: Task) => Promise<Tally>,
  signal: AbortSignal,
): Promise<Tally[]> {
  const batch = randomUUID();
  const shards = new Map(tasks.map((task) => [randomUUID() as string, task]));
  const tallies = new Map<string, Tally>();

  async function settle(id: string, task: Task): Promise<void> {
    const outcome = (await readShard(store, id))?.outcome;
    if (outcome && "tally" in outcome) return void tallies.set(id, outcome.tally as Tally);
    tallies.set(id, await replay(task));
    await store.db.write(sql`delete from shards where ${ofShard(store, id)}`);
  }

  const presence = await lockShard(store, batch);
  try {
    for (const [id, task] of shards) {
      await store.db.write(sql`
        insert into shards (project, id, batch, task)
        values (${store.project}, ${id}, ${batch}, ${JSON.stringify(task)})`);
    }
    while (tallies.size < shards.size) {
      for (const [id, task] of shards) {
        // Once aborted it waits for no worker, and `replay` itself returns at once.
        if (signal.aborted && !tallies.has(id)) tallies.set(id, await replay(task));
        const lock = !tallies.has(id) && (await lockShard(store, id));
        if (lock) await settle(id, task).finally(lock.release);
      }
      if (tallies.size < shards.size) await sleep(POLL_MS);
    }
  } finally {
    if (presence) await dropBatch(store, batch, presence);
  }
  return [...shards.keys()].map((id) => tallies.get(id) as Tally);
}
