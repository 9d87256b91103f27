import { log } from "../log.ts";
import type { ServerSettings } from "../settings.ts";
import type { Tenant } from "../tenant.ts";
import { carryOutRun, carryOutShard } from "./carry-out.ts";
import { localQueue, lockWork, type Queue, type Work } from "./work.ts";

const POLL_MS = 500;
/** After a failure, such as a store that is down, so that the log is not flooded. */
const BACK_OFF_MS = 5_000;

export interface Worker {
  /** Says that there may be new work. */
  wake(): void;
  /** Stops its runs, lets them clean up, and puts them back in the queue. */
  stop(): Promise<void>;
}

async function defaultQueue({ store }: Tenant): Promise<Queue> {
  return store.url ? (await import("./boss.ts")).bossQueue(store) : localQueue(store);
}

/** Takes work from each project's queue in turn, while it has a free place. */
export async function startWorker(
  tenants: Tenant[],
  settings: ServerSettings,
  queueOf: (tenant: Tenant) => Promise<Queue> = defaultQueue,
): Promise<Worker> {
  const sources: { tenant: Tenant; queue: Queue; restUntil: number }[] = [];
  for (const tenant of tenants)
    sources.push({ tenant, queue: await queueOf(tenant), restUntil: 0 });
  const stopping = new AbortController();
  const active = new Set<Promise<void>>();
  let wake = () => {};

  function failed(source: (typeof sources)[number], error: unknown): void {
    log(`${source.tenant.project.name}: the worker will try again`, error);
    source.restUntil = Date.now() + BACK_OFF_MS;
  }

  async function carryOut(tenant: Tenant, work: Work): Promise<void> {
    const lock = await lockWork(tenant.store, work);
    if (!lock) return;
    const shift = { tenant, settings, stopping: stopping.signal, lost: lock.lost };
    await (work.type === "run" ? carryOutRun : carryOutShard)(shift, work.id).finally(lock.release);
  }

  async function fill(): Promise<void> {
    const ready = [];
    for (const source of sources.filter(({ restUntil }) => restUntil <= Date.now())) {
      try {
        await source.queue.refresh();
        ready.push(source);
      } catch (error) {
        failed(source, error);
      }
    }
    for (const source of ready) {
      if (active.size >= settings.concurrency || stopping.signal.aborted) return;
      const work = await source.queue.take().catch((error) => failed(source, error));
      if (!work) continue;
      const task = carryOut(source.tenant, work)
        .catch((error) => failed(source, error))
        .finally(() => {
          active.delete(task);
          wake();
        });
      active.add(task);
      // To the back of both lines, so that one busy project starves no other.
      ready.push(source);
      sources.push(...sources.splice(sources.indexOf(source), 1));
    }
  }

  async function loop(): Promise<void> {
    while (!stopping.signal.aborted) {
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      await fill();
      const timer = setTimeout(wake, POLL_MS);
      await woken;
      clearTimeout(timer);
      // SQLite answers without yielding, so this gives requests their turn.
      await new Promise(setImmediate);
    }
  }
  const looping = loop();

  return {
    wake: () => wake(),
    async stop() {
      stopping.abort();
      wake();
      await looping;
      await Promise.all(active);
      await Promise.all(sources.map(({ queue }) => queue.close()));
    },
  };
}
