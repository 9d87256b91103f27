// The guards that stand in front of every route. `here` asks for a fault on this route alone.
import type { Context } from "hono";
import type { HasFault } from "./faults.ts";
import { type Call, refuse } from "./route.ts";
import type { Account, Scope, Store } from "./store.ts";

export const ALLOWED_ORIGIN = "https://app.example.com";
const RATE_WINDOW_MS = 5_000;
const TOKEN_CACHE_MS = 60_000;

export function authenticate(http: Context, store: Store, scope: Scope, here: HasFault): Account {
  const header = http.req.header("authorization");
  const token = store.tokens.get(header?.replace(/^Bearer /, "") ?? "");
  if (!token) {
    const open = here(header ? "any_token_accepted" : "token_not_needed");
    return open ? store.accounts.a : refuse(401, "A valid token is required.");
  }
  const now = Date.now();
  const noticedAt = (token.revokedAt ?? Infinity) + (here("slow_revocation") ? TOKEN_CACHE_MS : 0);
  if (noticedAt <= now && !here("revocation_ignored")) refuse(401, "The token is revoked.");
  if ((token.expiresAt ?? Infinity) <= now && !here("expiry_ignored")) {
    refuse(401, "The token has expired.");
  }
  const needed = here("read_scope_writes") && token.scopes.length === 1 ? "read" : scope;
  if (!token.scopes.includes(needed) && !here("scope_ignored")) {
    refuse(403, `The token lacks the scope "${scope}".`);
  }
  return token.account;
}

export function limitRate({ http, store, account }: Call, limit: number, here: HasFault): void {
  if (here("no_rate_limit")) return;
  const key = `${account.name} ${http.req.path}`;
  const now = Date.now();
  const current = store.windows.get(key);
  const window =
    current && current.endsAt > now ? current : { endsAt: now + RATE_WINDOW_MS, calls: 0 };
  store.windows.set(key, window);
  window.calls += 1;
  const seconds = String(Math.ceil((window.endsAt - now) / 1000));
  http.header("ratelimit-limit", String(limit));
  http.header("ratelimit-remaining", String(Math.max(0, limit - window.calls)));
  http.header("ratelimit-reset", seconds);
  if (window.calls <= limit) return;
  if (!here("no_retry_after")) http.header("retry-after", seconds);
  refuse(429, "Too many calls.");
}

export function allowOrigin(http: Context, here: HasFault): void {
  const origin = http.req.header("origin");
  const allowed =
    origin === ALLOWED_ORIGIN ||
    here("any_origin_allowed") ||
    (here("origin_matched_by_prefix") && origin?.startsWith(ALLOWED_ORIGIN));
  http.header("vary", "Origin");
  if (allowed) http.header("access-control-allow-origin", origin);
}

export function addPromisedHeaders(http: Context, failed: boolean, here: HasFault): void {
  http.header("cache-control", "no-store");
  http.header("strict-transport-security", "max-age=31536000");
  if (here("header_missing") || (failed && here("header_missing_on_errors"))) return;
  http.header("x-content-type-options", "nosniff");
}
