// What no_token, revoked_token and expired_token share: which operations, and the verdict.
import type { AccountName } from "../../core/evidence/guards.ts";
import { describeAnswer, exchange, succeeded } from "../client/answer.ts";
import type { Answer, Credential } from "../client/types.ts";
import type { Api, Operation } from "../openapi/model.ts";
import type { Attempt, Finding, Missing, Probe, Session, Survey } from "../probes/probe.ts";
import { markerTest } from "../recognise/traces.ts";
import type { Recipe } from "../requests/recipe.ts";

const EXPECTED = "401";

/** Credentials that must be refused, each by its name in a report, and whose objects to name. */
export interface BadCredentials {
  account: AccountName;
  credentials: Record<string, Credential>;
}

/** `unstated`: the document names no security at all, so only the answer can tell. */
export function tokenNeeds(
  api: Api,
): (operation: Operation) => "required" | "unstated" | "optional" {
  const stated = api.operations.some(({ security }) => security);
  const takesToken = (names: string[]) =>
    names.some((name) => api.schemes[name]?.type !== "mutualTLS");
  return ({ security }) => {
    if (!security) return stated ? "optional" : "unstated";
    return security.length > 0 && security.map(Object.keys).every(takesToken)
      ? "required"
      : "optional";
  };
}

export function refusesToken({ status }: Answer): boolean {
  return status === 401 || status === 403;
}

const changed = ({ readBack }: Attempt) => Object.values(readBack).includes("changed");

async function judge(session: Session, recipe: Recipe, bad: BadCredentials): Promise<Finding> {
  const tries: (Attempt & { what: string })[] = [];
  const exchanges = () => tries.map(({ what, answer }) => exchange(what, answer));
  const finding = (
    verdict: Finding["verdict"],
    by: (typeof tries)[number],
    more = "",
  ): Finding => ({
    verdict,
    expected: EXPECTED,
    actual: `${describeAnswer(by.answer)} to ${by.what}${more}`,
    evidence: {
      status: by.answer.status || undefined,
      bytes: by.answer.bytes,
      reproduce: verdict === "pass" ? undefined : session.client.reproduce(by.call),
      exchanges: exchanges(),
    },
  });

  for (const [what, credential] of Object.entries(bad.credentials)) {
    const tried = { what, ...(await session.attempt(recipe, { credential, owner: bad.account })) };
    tries.push(tried);
    if (succeeded(tried.answer)) return finding("fail", tried);
    if (changed(tried)) return finding("fail", tried, ", yet the object changed");
    // A guard that sets its status and forgets to return.
    if (markerTest(session.fixtures, tried.call, bad.account)(tried.answer))
      return finding("fail", tried, ", yet it holds a fixture's data");
  }
  const control = await session.control(recipe, bad.account);
  const unclear = tries.find(({ answer }) => !refusesToken(answer));
  const forbidden = tries.find(({ answer }) => answer.status === 403);
  const [first] = tries;
  if (!first) throw new Error("A token probe needs credentials to try.");

  const result = !succeeded(control)
    ? finding("inconclusive", first, `, but a valid token got ${describeAnswer(control)}`)
    : finding(unclear ? "inconclusive" : "pass", unclear ?? forbidden ?? first);
  const notes =
    result.verdict === "pass" && forbidden ? ["Refused with 403, where 401 is due."] : undefined;
  const all = [...exchanges(), exchange("control: a valid token", control)];
  return { ...result, evidence: { ...result.evidence, notes, exchanges: all } };
}

/** A task for each operation that requires a token. `prepare` is called once, when first needed. */
export function onEachOperation(
  survey: Survey,
  prepare: Missing | ((session: Session) => Promise<BadCredentials | Missing | Finding>),
): ReturnType<Probe["plan"]> {
  let prepared: Promise<BadCredentials | Missing | Finding> | undefined;
  const needOf = tokenNeeds(survey.api);
  return survey.api.operations.map((operation) => {
    const { target } = operation;
    const need = needOf(operation);
    if (need === "optional") return { target, reason: "the document requires no token here" };
    if ("reason" in prepare) return { target, ...prepare };
    const recipe = survey.recipe(operation);
    if ("reason" in recipe) return { target, ...recipe };
    return {
      target,
      async run(session: Session) {
        prepared ??= prepare(session);
        const bad = await prepared;
        if (!("credentials" in bad)) return bad;
        const finding = await judge(session, recipe, bad);
        if (need === "required" || finding.verdict !== "fail") return finding;
        // With no word from the document, an operation that is open to anyone may be meant so.
        const { answer } = await session.attempt(recipe, { credential: "anonymous" });
        if (!succeeded(answer)) return finding;
        return {
          reason: "it answers without a token, and the document does not say that it needs one",
          hint: "add `security` to the document",
        };
      },
    };
  });
}
