import { Refusal } from "../refusal.ts";

const BURST_SECONDS = 10;
const SWEEP_AT = 10_000;

/** A token bucket for each name. The returned function takes one token, or throws a 429. */
export function rateLimiter(perSecond: number): (name: string) => void {
  const cost = 1000 / perSecond;
  const allowance = Math.max(cost, BURST_SECONDS * 1000);
  /** When each bucket will be full again. */
  const fullAt = new Map<string, number>();
  return (name) => {
    const now = performance.now();
    if (fullAt.size >= SWEEP_AT && !fullAt.has(name)) {
      for (const [other, time] of fullAt) if (time <= now) fullAt.delete(other);
    }
    const debt = Math.max(0, (fullAt.get(name) ?? 0) - now) + cost;
    if (debt > allowance) {
      throw new Refusal(429, `The limit is ${perSecond} requests a second.`, {
        "retry-after": String(Math.ceil((debt - allowance) / 1000)),
      });
    }
    fullAt.set(name, now + debt);
  };
}
