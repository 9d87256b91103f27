import { holders } from "../tokens/fresh.ts";
import { onEachOperation } from "../tokens/refusal.ts";
import { measureWindow, type Revocation } from "../tokens/window.ts";
import type { Probe, Session, Survey } from "./probe.ts";

const WINDOW = "revocation window";

function withStoredToken(survey: Survey) {
  const account = holders(survey, "revoked").stored;
  return onEachOperation(
    survey,
    account
      ? async () => ({ account, credentials: { "a revoked token": { account, token: "revoked" } } })
      : {
          reason: "no revoked token is configured",
          hint: "accounts.a.tokens.revoked: env:A_REVOKED",
        },
  );
}

/**
 * Sends a revoked token on each operation. Where the config says how, it also revokes a fresh
 * token and times its refusal; that token serves the operations too, if none is stored.
 */
export const revokedToken: Probe = {
  name: "revoked_token",
  plan(survey) {
    const { stored, issuer } = holders(survey, "revoked");
    if (!issuer) {
      const reason = "the config does not say how to mint and revoke a token";
      const hint = "accounts.b.tokens.revoked: { request: POST /tokens, revoke: { request: ... } }";
      return [...withStoredToken(survey), { target: WINDOW, reason, hint }];
    }
    let revocation: Promise<Revocation> | undefined;
    const measure = (session: Session) => {
      revocation ??= measureWindow(session, issuer);
      return revocation;
    };
    const withFreshToken = async (session: Session) => {
      const { finding, revoked } = await measure(session);
      return revoked?.() ?? finding;
    };
    return [
      { target: WINDOW, phase: "reads", run: async (session) => (await measure(session)).finding },
      ...(stored ? withStoredToken(survey) : onEachOperation(survey, withFreshToken)),
    ];
  },
};
