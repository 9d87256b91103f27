import { createHash } from "node:crypto";
import PgBoss from "pg-boss";
import { storeError } from "../../history/database.ts";
import type { Store } from "../../history/store.ts";
import { log } from "../log.ts";
import { openShardWork, openWork, type Queue, type Work } from "./work.ts";

/**
 * The queue of many machines. pg-boss hands each piece of work to one worker. It cannot tell that
 * a worker died, so the work's lock does that, and `refresh` then sends the work again.
 */
export async function bossQueue(store: Store): Promise<Queue> {
  const boss = new PgBoss({
    connectionString: store.url,
    schema: "mustdeny_queue",
    max: 2,
    schedule: false,
  });
  boss.on("error", (error) => log("The queue failed", error));
  const name = `work-${createHash("sha256").update(store.project).digest("hex").slice(0, 16)}`;
  try {
    await boss.start();
    // Under the short policy, sending work that is already waiting does nothing.
    await boss.createQueue(name, { name, policy: "short" });
  } catch (cause) {
    await boss.stop({ graceful: false });
    throw storeError(store.db.name, cause);
  }

  return {
    async refresh() {
      const open = [...(await openShardWork(store)), ...(await openWork(store))];
      // A shard goes first: its run has started, and holds a worker until all its shards end.
      const jobs = open.map((work) => ({
        name,
        data: work,
        singletonKey: work.id,
        priority: Number(work.type === "shard"),
      }));
      if (jobs.length > 0) await boss.insert(jobs);
    },
    async take() {
      const [job] = await boss.fetch<Work>(name);
      if (job) await boss.complete(name, job.id);
      return job?.data;
    },
    close: () => boss.stop({ graceful: false }),
  };
}
