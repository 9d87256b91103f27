import { setTimeout as sleep } from "node:timers/promises";
import pMap from "p-map";
import { count } from "../../core/words.ts";
import { describeAnswer, exchange, succeeded } from "../client/answer.ts";
import { waitFor } from "../client/retry-after.ts";
import type { Answer } from "../client/types.ts";
import { type Accepted, ASSUMED_WINDOW_MS, exceeds } from "../rate/burst.ts";
import { isRetryAfter, quotaOf } from "../rate/headers.ts";
import { isWrite } from "../requests/methods.ts";
import type { Recipe } from "../requests/recipe.ts";
import type { RateLimit } from "./edge-config.ts";
import type { Attempt, Finding, Missing, Probe, Session } from "./probe.ts";

/** Up to this limit, calls go one at a time, so that none is sent after the first 429. */
const SMALL_LIMIT = 100;
const WINDOW_NOTE = "If the limit is for less than a minute, give its `window` under rateLimits.";

/** The operations on which a run has had a call accepted. */
const acceptedIn = new WeakMap<Session, Set<string>>();

function aboveCeilings({ limit }: RateLimit, ceiling: string): Missing {
  return { reason: `a limit of ${limit} is above the ceilings`, hint: `raise ceilings.${ceiling}` };
}

/** Calls until one is not accepted. Twice the limit and one more outlasts a window's end. */
async function burst(session: Session, recipe: Recipe, limit: number) {
  const calls = Math.min(2 * limit + 1, session.client.remaining());
  const small = limit <= SMALL_LIMIT || isWrite(recipe.operation);
  const accepted: Accepted[] = [];
  const start = performance.now();
  let last: Attempt | undefined;
  let refused: Attempt | undefined;
  async function call() {
    if (refused) return;
    last = await session.attempt(recipe, { keep429: true });
    if (!succeeded(last.answer)) refused ??= last;
    else accepted.push({ ...quotaOf(last.answer.headers), at: performance.now() - start });
  }
  await pMap(Array.from({ length: calls }), call, {
    concurrency: small ? 1 : session.rules.ceilings.concurrency,
  });
  return { accepted, last: refused ?? last };
}

/** Whether a 429 says that a limit larger than the declared one is used up. */
function isOfLargerLimit({ status, headers }: Answer, declared: RateLimit): boolean {
  const { limit = 0, remaining } = quotaOf(headers);
  return status === 429 && limit > declared.limit && remaining === 0;
}

/** A larger limit that cuts the burst short, such as one on all routes, hides the declared one. */
async function clearBurst(session: Session, recipe: Recipe, declared: RateLimit) {
  const first = await burst(session, recipe, declared.limit);
  const answer = first.accepted.length <= declared.limit && first.last?.answer;
  const wait = answer && isOfLargerLimit(answer, declared) && waitFor(answer, 1);
  if (!wait || session.client.remaining() <= declared.limit) return first;
  // Once the run is stopped, the next request says so.
  await sleep(wait, undefined, { signal: session.client.signal }).catch(() => {});
  return burst(session, recipe, declared.limit);
}

function headerFaults(headers: Record<string, string>): string[] {
  const quota = quotaOf(headers);
  const missing = (["limit", "remaining", "reset"] as const).filter(
    (key) => quota[key] === undefined,
  );
  return [
    ...(isRetryAfter(headers["retry-after"] ?? "") ? [] : ["Retry-After"]),
    ...missing.map((key) => `${key} header`),
  ];
}

async function run(session: Session, recipe: Recipe, declared: RateLimit) {
  const expected = `429 past ${count(declared.limit, "call")}, with Retry-After and the limit headers`;
  // Earlier probes may have used the limit up, and then one of their calls is the control.
  if (!acceptedIn.get(session)?.has(declared.operation)) {
    const control = await session.control(recipe);
    const actual = `${describeAnswer(control)} to the first call`;
    if (!succeeded(control)) return { verdict: "inconclusive", expected, actual } satisfies Finding;
  }
  if (session.client.remaining() <= declared.limit) return aboveCeilings(declared, "requests");

  const { accepted, last } = await clearBurst(session, recipe, declared);
  if (!last) return aboveCeilings(declared, "requests");
  const { answer, call } = last;
  const calls = count(accepted.length, "accepted call");
  const finding = (verdict: Finding["verdict"], actual: string, kind?: string): Finding => ({
    verdict,
    class: kind,
    expected,
    actual,
    evidence: {
      status: answer.status || undefined,
      bytes: answer.bytes,
      notes: succeeded(answer) && !declared.window ? [WINDOW_NOTE] : undefined,
      reproduce: `for n in $(seq ${Math.max(accepted.length, declared.limit) + 1}); do ${session.client.reproduce(call)}; done`,
      exchanges: [exchange("the last call", answer)],
    },
  });

  const limited = answer.status === 429;
  const larger = isOfLargerLimit(answer, declared);
  if (exceeds(declared, accepted) || (larger && accepted.length > declared.limit)) {
    return finding("fail", limited ? `429 only after ${calls}` : `${calls}, and no 429`);
  }
  if (succeeded(answer)) {
    const cutShort = accepted.length <= 2 * declared.limit;
    return aboveCeilings(declared, cutShort ? "requests" : "requestsPerSecond");
  }
  if (!limited) return finding("inconclusive", `${describeAnswer(answer)} after ${calls}`);
  if (larger) return finding("inconclusive", `a larger limit's 429 after ${calls}`);
  const faults = headerFaults(answer.headers);
  if (faults.length === 0) return finding("pass", `429 after ${calls}`);
  return finding("fail", `429 with no valid ${faults.join(", ")}`, "header_missing");
}

/** Calls past each declared limit, after every other probe. The control is one accepted call. */
export const rateLimit: Probe = {
  name: "rate_limit",
  start(session) {
    const accepted = new Set<string>();
    acceptedIn.set(session, accepted);
    session.client.onAnswer((call, answer) => {
      if (succeeded(answer) && !call.preflight) accepted.add(call.operation.target);
    });
  },
  plan({ api, config, rules, recipe }) {
    if (!config.rateLimits?.length) {
      const hint = "rateLimits: [{ operation: GET /search, limit: 30 }]";
      return [{ target: "rate limits", reason: "no rate limit is declared", hint }];
    }
    const { requests, requestsPerSecond } = rules.ceilings;
    return config.rateLimits.map((declared) => {
      const { operation: target, limit, window = ASSUMED_WINDOW_MS } = declared;
      const operation = api.operations.find((each) => each.target === target);
      const made = operation ? recipe(operation) : { reason: "the operation cannot be read" };
      if ("reason" in made) return { target, ...made };
      if (limit >= requests) return { target, ...aboveCeilings(declared, "requests") };
      if (limit >= (requestsPerSecond * window) / 1000) {
        return { target, ...aboveCeilings(declared, "requestsPerSecond") };
      }
      return { target, phase: "burst", run: (session: Session) => run(session, made, declared) };
    });
  },
};
