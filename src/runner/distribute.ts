import { MustdenyError } from "../core/errors.ts";
import { historySettings } from "../history/store.ts";
import type { PolicyOptions } from "../policy/kind.ts";
import type { Session } from "./session.ts";

/** On PostgreSQL, a large replay is shared with whatever workers there are. */
export function distribution({ context, store }: Session): PolicyOptions["distribute"] {
  const { url, shards } = historySettings(context.project);
  if (!url) return undefined;
  return {
    shards: shards.count,
    minBytes: shards.minBytes,
    async run(jobs, signal) {
      const { runShard } = await import("../policy/index.ts");
      const { shareShards } = await import("../history/shards.ts");
      try {
        return await shareShards(await store(), jobs, (job) => runShard(job, signal), signal);
      } catch (error) {
        if (!(error instanceof MustdenyError && error.code === "store")) throw error;
        // Workers only make it faster, so a store that is down costs no verdict.
        const tallies = [];
        for (const job of jobs) tallies.push(await runShard(job, signal));
        return tallies;
      }
    },
  };
}
