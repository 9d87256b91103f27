import { SingleBar } from "cli-progress";
import type { Progress } from "../core/progress.ts";

/** Short runs end before a bar would help. */
const QUIET_MS = 1_000;
const LOG_INTERVAL_MS = 10_000;

/** A bar on a terminal; elsewhere, as in CI, a line every ten seconds. Both on standard error. */
export function progressBar(): { update(event: Progress): void; stop(): void } {
  const showAt = Date.now() + (process.stderr.isTTY ? QUIET_MS : LOG_INTERVAL_MS);
  const bar = new SingleBar({
    format: "{phase} [{bar}] {count}",
    barsize: 30,
    clearOnComplete: true,
    linewrap: true,
    noTTYOutput: true,
    notTTYSchedule: LOG_INTERVAL_MS,
  });
  return {
    update({ phase, done, total }) {
      if (Date.now() < showAt) return;
      const payload = { phase, count: total === undefined ? done : `${done}/${total}` };
      if (!bar.isActive) bar.start(total ?? Number.POSITIVE_INFINITY, done, payload);
      bar.setTotal(total ?? Number.POSITIVE_INFINITY);
      bar.update(done, payload);
    },
    stop: () => bar.stop(),
  };
}
