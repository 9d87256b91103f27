import type { Lock } from "../../history/database.ts";
import { lockShard, openShards } from "../../history/shards.ts";
import type { Store } from "../../history/store.ts";
import { loadKind } from "../../runner/kinds.ts";
import { isLocal, livingOwners } from "../local-runs.ts";
import { type Job, listJobs } from "./jobs.ts";

/** More than any pool of workers can start before the queue is looked at again. */
const MOST_OFFERED = 100;

/** Something for a worker to do. Whoever holds its lock is doing it. */
export interface Work {
  type: "run" | "shard";
  id: string;
}

/** How work reaches the workers of one project. */
export interface Queue {
  /** Looks in the store for work that nobody has. */
  refresh(): Promise<void>;
  /** The same work may be handed out twice; its lock and its row make the second time harmless. */
  take(): Promise<Work | undefined>;
  close(): Promise<void>;
}

export function lockWork(store: Store, { type, id }: Work): Promise<Lock | undefined> {
  if (type === "shard") return lockShard(store, id);
  return store.db.tryLock(`run ${store.project} ${id}`, { transient: true });
}

async function isFree(store: Store, work: Work): Promise<boolean> {
  const lock = await lockWork(store, work);
  await lock?.release();
  return lock !== undefined;
}

/** The jobs for a server or worker, or for the stdio process that `owner` names. */
async function jobsFor(store: Store, owner?: string): Promise<Job[]> {
  // A client may start its process without the secrets that a server's runs need.
  const jobs = (await listJobs(store)).filter(({ entry }) => !owner || isLocal(entry));
  const others = jobs.map(({ entry }) => entry).filter(({ startedBy }) => startedBy !== owner);
  const living = await livingOwners(store, others);
  return jobs.filter(({ entry }) => !living.has(entry.startedBy));
}

/** What is waiting, and what a dead worker dropped, in the order to take it. */
export async function openWork(store: Store, owner?: string): Promise<Work[]> {
  const open: Work[] = [];
  const lanes = new Set<string>();
  for (const job of await jobsFor(store, owner)) {
    const { id, kind, environment = "", status } = job.entry;
    // A run that would only wait for its environment must not fill a worker's place meanwhile.
    const lane = `${kind} ${environment}`;
    if (lanes.has(lane) && status === "queued" && !job.cancelled) continue;
    if ((await loadKind(kind)).exclusive) lanes.add(lane);
    const work: Work = { type: "run", id };
    if (status === "queued" || (await isFree(store, work))) open.push(work);
    if (open.length === MOST_OFFERED) break;
  }
  return open;
}

export async function openShardWork(store: Store): Promise<Work[]> {
  const open: Work[] = [];
  for (const id of await openShards(store)) {
    if (await isFree(store, { type: "shard", id })) open.push({ type: "shard", id });
  }
  return open;
}

/** The queue of one machine: the store's own rows. */
export function localQueue(store: Store, owner?: string): Queue {
  let open: Work[] = [];
  return {
    async refresh() {
      open = await openWork(store, owner);
    },
    take: async () => open.shift(),
    close: async () => {},
  };
}
