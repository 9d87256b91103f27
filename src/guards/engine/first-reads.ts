import type { AccountName } from "../../core/evidence/guards.ts";
import { describeAnswer, succeeded } from "../client/answer.ts";
import { Unsendable } from "../client/halts.ts";
import type { Answer, Credential } from "../client/types.ts";
import type { Recipe } from "../requests/recipe.ts";
import { WHO_AM_I } from "./identity.ts";
import type { OpenSession } from "./session.ts";

/** How many operations are tried before a token is given up on. */
const MAX_TRIES = 4;

/** Whether every account must be able to make this read: it is of itself, or of its objects. */
export function isOwn({ resources, shelf }: OpenSession, { operation }: Recipe): boolean {
  const reads = resources
    .map((each) => shelf.place(each, "a").blueprint)
    .flatMap(({ read, lists }) => [read, lists[0]]);
  return WHO_AM_I.test(operation.path) || reads.some((read) => read?.operation === operation);
}

/** The reads that can be sent before any fixture exists, those likeliest to need a token first. */
export function firstReads(session: OpenSession): Recipe[] {
  const limited = (session.config.rateLimits ?? []).map(({ operation }) => operation);
  const rank = (recipe: Recipe) => {
    const { operation } = recipe;
    const open =
      operation.security?.some((each) => Object.keys(each).length === 0) ||
      operation.security?.length === 0;
    if (open || limited.includes(operation.target)) return 4;
    if (isOwn(session, recipe)) return WHO_AM_I.test(operation.path) ? 0 : 1;
    return operation.security ? 2 : 3;
  };
  return session.api.operations
    .filter(({ method }) => method === "GET")
    .map((operation) => session.recipe(operation))
    .filter((recipe) => "role" in recipe)
    .filter(({ path, fields }) => [...path, ...fields].every(({ resource }) => resource.owned?.b))
    .map((recipe) => ({ recipe, rank: rank(recipe) }))
    .sort((a, b) => a.rank - b.rank)
    .filter((each, _, [best]) => each.rank < 3 || each.rank === best?.rank)
    .slice(0, MAX_TRIES)
    .map(({ recipe }) => recipe);
}

export async function tryReads(
  session: OpenSession,
  reads: Recipe[],
  owner: AccountName,
  credential: Credential,
) {
  const tried: { recipe: Recipe; answer: Answer; how: string }[] = [];
  for (const recipe of reads) {
    try {
      const { answer } = await session.attempt(recipe, { owner, credential });
      tried.push({
        recipe,
        answer,
        how: `${recipe.operation.target} gave ${describeAnswer(answer)}`,
      });
      if (succeeded(answer) || tried.filter((each) => each.answer.timedOut).length > 1) break;
    } catch (error) {
      if (!(error instanceof Unsendable)) throw error;
    }
  }
  const worked = tried.find(({ answer }) => succeeded(answer));
  return {
    tried,
    worked,
    refused: worked ? undefined : tried.find(({ answer }) => answer.status === 401),
  };
}
