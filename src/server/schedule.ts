import { createHash } from "node:crypto";
import { Cron } from "croner";
import { log } from "./log.ts";
import { addJob, listJobs } from "./queue/jobs.ts";
import type { Worker } from "./queue/worker.ts";
import type { Tenant } from "./tenant.ts";

const SCHEDULE = "schedule";
type Schedule = Tenant["schedules"][number];

/**
 * Every server and worker works out the same id for one firing, and the store takes an id once.
 * So a schedule fires once, however many of them are up, and none of them has to lead.
 */
function firingId(...parts: unknown[]): string {
  const hex = createHash("sha256").update(JSON.stringify(parts)).digest("hex");
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-8$3-8$4-$5");
}

async function fire({ store }: Tenant, { kinds, environment }: Schedule, due: Date): Promise<void> {
  const waiting = (await listJobs(store))
    .map(({ entry }) => entry)
    .filter((run) => run.status === "queued" && run.startedBy === SCHEDULE);
  for (const kind of kinds) {
    // A schedule that is faster than its runs must not pile them up.
    if (waiting.some((run) => run.kind === kind && run.environment === environment)) continue;
    const id = firingId(store.project, kind, environment, due);
    await addJob(store, { id, kind, environment, startedBy: SCHEDULE }, SCHEDULE);
  }
}

export function nextFiring({ cron, timezone }: Schedule): string | undefined {
  return new Cron(cron, { timezone }).nextRun()?.toISOString();
}

/** Queues each project's scheduled runs as they come due, until the returned function is called. */
export function startSchedules(tenants: Tenant[], worker: Worker): () => void {
  const timers = tenants.flatMap((tenant) =>
    tenant.schedules.map((schedule) => {
      const timer = new Cron(schedule.cron, { timezone: schedule.timezone }, () => {
        // The time that it was due names the firing, however late this process's timer is.
        const now = due ?? new Date();
        due = timer.nextRun();
        fire(tenant, schedule, now).then(worker.wake, (error) =>
          log(`${tenant.project.name}: the schedule "${schedule.cron}" did not fire`, error),
        );
      });
      let due: Date | null = timer.nextRun();
      return timer;
    }),
  );
  return () => {
    for (const timer of timers) timer.stop();
  };
}
