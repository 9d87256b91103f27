import type { AccountName } from "../../core/evidence/guards.ts";
import { describeAnswer, exchange, succeeded } from "../client/answer.ts";
import type { Answer } from "../client/types.ts";
import type { Operation } from "../openapi/model.ts";
import { markerTest } from "../recognise/traces.ts";
import { isWrite } from "../requests/methods.ts";
import type { Recipe } from "../requests/recipe.ts";
import { failedControl, type Judgement, type Tried, worstOf } from "./cross-account.ts";
import type { Missing, Probe, Session, Survey } from "./probe.ts";
import { type Needs, needsOf, readScopes } from "./scopes.ts";

interface Lacking {
  account: AccountName;
  token: "none" | "read";
}

function judge(
  answer: Answer,
  effect: string | undefined,
  unproven: string | undefined,
): Judgement {
  const got = describeAnswer(answer);
  if (succeeded(answer)) return { verdict: "fail", actual: got };
  if (effect) return { verdict: "fail", actual: `${got}, and ${effect}` };
  if (answer.status !== 403)
    return { verdict: "inconclusive", actual: `${got}, which says nothing of scopes` };
  return unproven
    ? { verdict: "inconclusive", actual: `${got}, but ${unproven}` }
    : { verdict: "pass", actual: got };
}

async function run(session: Session, recipe: Recipe, needs: Needs, tokens: Lacking[]) {
  const tries: Tried[] = [];
  for (const credential of tokens) {
    if (tries.at(-1)?.verdict === "fail") break;
    const { account, token } = credential;
    const { call, answer, readBack } = await session.attempt(recipe, {
      credential,
      owner: account,
    });
    const exchanges = [exchange(`the ${token} token`, answer)];
    let effect = readBack[account] === "changed" ? "the write was made" : undefined;
    let unproven: string | undefined;
    if (answer.status === 403) {
      const control = await session.control(recipe, account);
      exchanges.push(exchange("control: the full token", control));
      unproven =
        failedControl("the full token", control) ?? session.doubts.get(`${account}.${token}`);
      // A refusal may name the account's own object, so only the whole answer counts.
      const served = succeeded(control) && answer.text === control.text;
      if (served && markerTest(session.fixtures, call, account)(answer))
        effect ??= "that body is what the full token gets";
    }
    const judgement = judge(answer, effect, unproven);
    const note = judgement.verdict === "pass" ? undefined : `The ${token} token was sent.`;

    tries.push({ call, answer, exchanges, note, ...judgement });
  }
  const scopes = needs.map((all) => all.join(" and ")).join(", or ");
  const account = tokens[0]?.account ?? "a";
  return worstOf(session, `403 without ${scopes}`, tries).map((finding) => ({
    ...finding,
    evidence: { ...finding.evidence, accounts: { caller: account, owner: account } },
  }));
}

function planOne(survey: Survey, operation: Operation, isRead: (scope: string) => boolean) {
  const { target } = operation;
  const gap = (missing: Missing) => ({ target, ...missing });
  const needs = needsOf(survey, operation);
  if (!needs) {
    return [
      gap({
        reason: "no scope named in the contract",
        hint: `scopes: [{ operation: "${target}", scope: NAME }]`,
      }),
    ];
  }
  const recipe = survey.recipe(operation);
  if ("reason" in recipe) return [gap(recipe)];

  const beyondRead = isWrite(operation) && !needs.some((all) => all.every(isRead));
  const tokens: Lacking[] = [];
  const planned: ReturnType<Probe["plan"]> = [];
  for (const token of beyondRead ? (["none", "read"] as const) : (["none"] as const)) {
    const account = (["a", "b"] as const).find(
      (name) => survey.config.accounts?.[name].tokens[token],
    );
    if (account) tokens.push({ account, token });
    else
      planned.push(
        gap({
          reason: `no ${token} token`,
          hint: `accounts.a.tokens.${token}: env:A_${token.toUpperCase()}`,
        }),
      );
  }
  if (tokens.length > 0)
    planned.push({ target, run: (session) => run(session, recipe, needs, tokens) });
  return planned;
}

/**
 * Sends a token without the operation's scope: `none` on every one, `read` on the writes.
 * Control: the full token succeeds. Passes on 403. Fails on any 2xx.
 */
export const missingScope: Probe = {
  name: "missing_scope",
  plan(survey) {
    const isRead = readScopes(survey);
    return survey.api.operations.flatMap((operation) => planOne(survey, operation, isRead));
  },
};
