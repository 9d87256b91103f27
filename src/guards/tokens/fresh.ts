// Tokens that the run itself has issued, in order to revoke them or to let them expire.
import { messageOf } from "../../core/errors.ts";
import type { AccountName } from "../../core/evidence/guards.ts";
import type { TokenSource } from "../auth/config.ts";
import type { Grant } from "../auth/grant.ts";
import { describeAnswer, succeeded } from "../client/answer.ts";
import type { Credential } from "../client/types.ts";
import type { Finding, Session, Survey } from "../probes/probe.ts";
import { isWrite } from "../requests/methods.ts";
import type { Recipe } from "../requests/recipe.ts";
import { tokenNeeds } from "./refusal.ts";

const MAX_READS_TRIED = 8;
type Kind = "revoked" | "expired";

export interface FreshToken {
  grant: Grant;
  credential: Credential;
  /** A read that it was shown to work on, and that is closed to a caller with no token. */
  recipe: Recipe;
}

export const unproven = (actual: string, expected = "401"): Finding => ({
  verdict: "inconclusive",
  expected,
  actual,
});

const isIssued = (source: TokenSource) => typeof source !== "string" && !("username" in source);

/** The first account that stores such a token, and the first that says how to issue one. */
export function holders({ config }: Survey, kind: Kind) {
  const find = (issued: boolean) =>
    (["a", "b"] as const).find((name) => {
      const source = config.accounts?.[name].tokens[kind];
      return source !== undefined && isIssued(source) === issued;
    });
  return { stored: find(false), issuer: find(true) };
}

function readsToTry({ api, config, recipe }: Survey, named: string | undefined): Recipe[] {
  const limited = new Set(config.rateLimits?.map(({ operation }) => operation));
  const needOf = tokenNeeds(api);
  return api.operations
    .filter((each) => !isWrite(each) && needOf(each) !== "optional")
    .filter(({ target }) => (named ? target === named : !limited.has(target)))
    .sort((a, b) => a.path.split("/").length - b.path.split("/").length)
    .flatMap((operation) => {
      const made = recipe(operation);
      return "reason" in made ? [] : [made];
    })
    .slice(0, MAX_READS_TRIED);
}

/** Issues a token and shows that it works: without that, its refusal would prove nothing. */
export async function freshToken(
  session: Session,
  account: AccountName,
  kind: Kind,
): Promise<FreshToken | Finding> {
  let grant: Grant;
  try {
    grant = await session.signIn.issue(account, kind);
  } catch (error) {
    return unproven(`no token: ${messageOf(error).replace(/\.$/, "")}`);
  }
  const credential = { literal: grant.token, shown: `env:FRESH_${kind.toUpperCase()}_TOKEN` };
  const named = kind === "revoked" ? session.config.revocation?.operation : undefined;
  let problem = "no read can be sent to try it on";
  for (const recipe of readsToTry(session, named)) {
    const send = async (as: Credential) =>
      (await session.attempt(recipe, { credential: as, owner: account })).answer;
    const answer = await send(credential);
    if (succeeded(answer) && !succeeded(await send("anonymous"))) {
      return { grant, credential, recipe };
    }
    const seen = succeeded(answer) ? "is open to anyone" : `answered ${describeAnswer(answer)}`;
    problem = `${recipe.operation.target} ${seen}`;
  }
  // The verdict is settled; this only keeps a live token from being left behind.
  await grant.revoke?.().catch(() => {});
  return unproven(`no sign that the fresh token works: ${problem}`);
}
