import { setTimeout as sleep } from "node:timers/promises";

/** Lets at most `size` holders in at once, in the order that they came. */
export function semaphore(size: number): () => Promise<() => void> {
  let free = size;
  const waiting: (() => void)[] = [];
  const release = () => {
    const next = waiting.shift();
    if (next) next();
    else free += 1;
  };
  return async () => {
    if (free > 0) free -= 1;
    else await new Promise<void>((resolve) => waiting.push(resolve));
    return release;
  };
}

export interface Pacer {
  /** Resolves when a request may go. Call the result once it has been answered. */
  admit(signal?: AbortSignal): Promise<() => void>;
  /** Holds every request back, as a 429 asks. */
  pause(ms: number): void;
}

/**
 * A permit returns one second after its request was answered, not sent. So however the network
 * bunches them, the target never sees more than the ceiling in any second.
 */
export function createPacer(perSecond: number): Pacer {
  const size = Math.max(1, Math.floor(perSecond));
  const holdMs = (1000 * size) / perSecond;
  const acquire = semaphore(size);
  const returning: number[] = [];
  let unused = size;
  let pausedUntil = 0;

  return {
    pause(ms) {
      pausedUntil = Math.max(pausedUntil, performance.now() + ms);
    },
    async admit(signal) {
      const release = await acquire();
      const freeAt = unused-- > 0 ? 0 : (returning.shift() ?? 0);
      const wait = () => Math.max(freeAt, pausedUntil) - performance.now();
      while (wait() > 0 && !signal?.aborted) await sleep(wait(), 0, { signal }).catch(() => {});
      return () => {
        returning.push(performance.now() + holdMs);
        release();
      };
    },
  };
}
