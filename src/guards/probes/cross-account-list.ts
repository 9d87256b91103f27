import { count } from "../../core/words.ts";
import { describeAnswer, exchange, succeeded } from "../client/answer.ts";
import type { Operation } from "../openapi/model.ts";
import { walkPages } from "../recognise/pages.ts";
import { recogniser } from "../recognise/traces.ts";
import { MARKER_PREFIX, SEARCH_NAME } from "../requests/compose.ts";
import type { Field, Recipe } from "../requests/recipe.ts";
import { flatten, holdsList } from "../requests/schemas.ts";
import { type Tried, worstOf } from "./cross-account.ts";
import type { Missing, Probe, Session, Told } from "./probe.ts";

const EXPECTED = "nothing of B's";
const NOTHING_OF_B: Missing = {
  reason: "B's own answer holds nothing that is known to be B's, so a leak would not show",
  hint: "fixtures: an object that this operation returns",
};

function isList({ method, path, response, security }: Operation): boolean {
  const list = holdsList(response);
  if (method !== "GET" || (path.endsWith("}") && !list)) return false;
  // With no object in its path, even an answer that is no list may sum up every account's.
  return list !== false || (!path.includes("{") && security?.length !== 0);
}

/** The largest page that the document allows, which keeps a walk short. */
function pageSize({ parameters }: Operation): Field[] {
  const size = parameters.find(
    (each) => each.in === "query" && /^(limit|per_?page|page_?size)$/i.test(each.name),
  );
  const { maximum } = flatten(size?.schema);
  return size && typeof maximum === "number"
    ? [{ in: "query", path: [size.name], value: Math.min(maximum, 100) }]
    : [];
}

async function tryList(
  session: Session,
  recipe: Recipe,
  fields: Field[],
): Promise<Tried | Missing> {
  const { client, fixtures } = session;
  const call = session.call(recipe, { fields });
  const holdsB = recogniser(fixtures, call);
  const { answer, found, pages, unfinished } = await walkPages(client, call, holdsB);
  const tried = { call, answer, exchanges: [exchange("A's own list", answer)] };
  const got = describeAnswer(answer);
  if (found) {
    const note =
      pages > 1 ? `It took ${count(pages, "request")} through the pages to reach it.` : undefined;
    return {
      ...tried,
      verdict: "fail",
      exposure: "confirmed",
      actual: `${got} that holds B's data`,
      note,
    };
  }

  // Where a fixture must be listed, not seeing it is a fault; elsewhere it is only a gap.
  const required = fixtures.listedBy(recipe.operation.target);
  const unproven = (why: string): Tried => ({ ...tried, verdict: "inconclusive", actual: why });
  if (!succeeded(answer)) {
    const closed =
      [401, 403, 404, 405, 501].includes(answer.status) ||
      holdsList(recipe.operation.response) === false;
    // An account can own a user and still not be let list them.
    const forAdmins = answer.status === 403 && required?.owned;
    return closed && (!required || forAdmins)
      ? { reason: `A's own request gave ${got}` }
      : unproven(got);
  }
  const own = session.call(recipe, {
    fields,
    owner: "b",
    credential: { account: "b", token: "full" },
  });
  const theirs = await walkPages(client, own, recogniser(fixtures, own));
  tried.exchanges.push(exchange("control: B's own list", theirs.answer));
  if (!theirs.found || !succeeded(theirs.answer)) {
    const unmarked = required?.fixture && !fixtures.get(required, "b")?.marked;
    const unseen = `B's own list does not show B's object${unmarked ? ", which shows no {marker}" : ""}`;
    const why = theirs.unfinished ?? unseen;
    return required || theirs.answer.status >= 500
      ? unproven(`${got}, but the control failed: ${why}`)
      : NOTHING_OF_B;
  }
  if (unfinished) return unproven(`${got}, but the list was not read to its end: ${unfinished}`);
  return { ...tried, verdict: "pass", actual: `${got} and nothing of B's` };
}

async function run(session: Session, recipe: Recipe): Promise<Told[]> {
  const fields = pageSize(recipe.operation);
  const outcomes = [await tryList(session, recipe, fields)];
  // A search may go another way than the plain list. Every marker matches this, and none is sent.
  const search = recipe.operation.parameters.find(
    (each) => each.in === "query" && SEARCH_NAME.test(each.name),
  );
  if (search && recipe.values.query?.[search.name] === undefined) {
    const searched = await tryList(session, recipe, [
      ...fields,
      { in: "query", path: [search.name], value: MARKER_PREFIX },
    ]);
    if ("verdict" in searched && searched.verdict !== "inconclusive") outcomes.push(searched);
  }
  const tries = outcomes.filter((each) => "verdict" in each);
  return tries.length > 0
    ? worstOf(session, EXPECTED, tries)
    : outcomes.filter((each) => "reason" in each);
}

/**
 * Sends A's token on a list, through all its pages. Control: B's own list shows B's object.
 * Passes on nothing of B's. Fails on B's object present.
 */
export const crossAccountList: Probe = {
  name: "cross_account_list",
  plan: (survey) =>
    survey.api.operations.filter(isList).map((operation) => {
      const { target } = operation;
      const recipe = survey.recipe(operation);
      if ("reason" in recipe) return { target, ...recipe };
      if (survey.resources.length === 0)
        return { target, ...NOTHING_OF_B, reason: "no fixture of this kind in account B" };
      return { target, run: (session) => run(session, recipe) };
    }),
};
