import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../core/errors.ts";
import type { AccountName } from "../../core/evidence/guards.ts";
import { describeAnswer, exchange, succeeded } from "../client/answer.ts";
import type { Finding, Session } from "../probes/probe.ts";
import { freshToken, unproven } from "./fresh.ts";
import { type BadCredentials, refusesToken } from "./refusal.ts";

const DEFAULT_WINDOW_MS = 10_000;
const INTERVAL_MS = 1_000;

export interface Revocation {
  finding: Finding;
  /** Present once the token is revoked and its whole window has passed. */
  revoked?(): Promise<BadCredentials>;
}

const seconds = (ms: number) => `${Number((ms / 1000).toFixed(2))} s`;

/** Issues a token, revokes it, and tries it once a second until it is refused. */
export async function measureWindow(session: Session, account: AccountName): Promise<Revocation> {
  const window = session.config.revocation?.window ?? DEFAULT_WINDOW_MS;
  const expected = `401 within ${seconds(window)} of revocation`;
  const fresh = await freshToken(session, account, "revoked");
  if ("verdict" in fresh) return { finding: { ...fresh, expected } };
  const { grant, credential, recipe } = fresh;
  try {
    if (!grant.revoke) throw new Error("the config names no `revoke` or `revocationUrl`");
    await grant.revoke();
  } catch (error) {
    return { finding: unproven(`no revocation: ${messageOf(error)}`, expected) };
  }

  const revokedAt = performance.now();
  const elapsed = () => performance.now() - revokedAt;
  async function until(ms: number) {
    const { signal } = session.client;
    // Once the run is stopped, the next request says so.
    while (elapsed() < ms && !signal.aborted) {
      await sleep(ms - elapsed(), undefined, { signal }).catch(() => {});
    }
  }
  async function revoked() {
    await until(window);
    return { account, credentials: { "a revoked token": credential } };
  }

  for (;;) {
    const sentAt = elapsed();
    const { call, answer } = await session.attempt(recipe, { credential, owner: account });
    const after = Math.round(elapsed());
    const refused = refusesToken(answer);
    if (!refused && sentAt < window) {
      await until(Math.min(window, sentAt + INTERVAL_MS));
      continue;
    }
    // An answer held up past the window, as by a 429, cannot say when the token stopped working.
    const inTime = refused && after <= window + INTERVAL_MS;
    const { target } = recipe.operation;
    const finding: Finding = {
      verdict: inTime ? "pass" : succeeded(answer) ? "fail" : "inconclusive",
      expected,
      actual: `${describeAnswer(answer)} on ${target}, ${seconds(after)} after revocation`,
      evidence: {
        status: answer.status || undefined,
        bytes: answer.bytes,
        refusedAfterMs: refused ? after : undefined,
        notes: answer.status === 403 ? ["Refused with 403, where 401 is due."] : undefined,
        reproduce: session.client.reproduce(call),
        exchanges: [exchange("the revoked token", answer)],
      },
    };
    return { finding, revoked };
  }
}
