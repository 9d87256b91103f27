import type { Grant } from "./grant.ts";

/** A token is renewed this long before it expires, or at nine tenths of a shorter life. */
const MARGIN_MS = 30_000;
/** Some APIs refuse other things with 401 too, so past these a 401 renews once a second. */
const FREE_RENEWALS = 20;

/** Holds one token for a whole run. Callers that arrive together share one sign-in. */
export function keepFresh(issue: () => Promise<Grant>) {
  const startedAt = Date.now();
  let discarded = 0;
  let held: { grant: Grant; renewAt: number } | undefined;
  let pending: Promise<Grant> | undefined;
  let failure: { error: unknown; retryAt: number } | undefined;

  async function obtain(): Promise<Grant> {
    const refreshed = await held?.grant.refresh?.().catch(() => undefined);
    try {
      const grant = refreshed ?? (await issue());
      const expiresAt = grant.expiresAt ?? Number.MAX_SAFE_INTEGER;
      held = { grant, renewAt: expiresAt - Math.min(MARGIN_MS, (expiresAt - Date.now()) / 10) };
      return grant;
    } catch (error) {
      // A failing login on every request could lock the account.
      failure = { error, retryAt: Date.now() + MARGIN_MS / 6 };
      throw error;
    }
  }

  return {
    async token(): Promise<string> {
      if (held && Date.now() < held.renewAt) return held.grant.token;
      if (failure && Date.now() < failure.retryAt) throw failure.error;
      pending ??= obtain().finally(() => {
        pending = undefined;
      });
      return (await pending).token;
    },
    /** Gives up a token that was refused, unless it has been replaced already. */
    discard(stale: string): void {
      const allowed = FREE_RENEWALS + (Date.now() - startedAt) / 1000;
      if (held?.grant.token !== stale || held.renewAt === 0 || discarded >= allowed) return;
      discarded += 1;
      held.renewAt = 0;
    },
  };
}
