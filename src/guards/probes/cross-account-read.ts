import { exchange, succeeded } from "../client/answer.ts";
import { itemsOf, parseJson } from "../recognise/json.ts";
import { walkPages } from "../recognise/pages.ts";
import { recogniser } from "../recognise/traces.ts";
import { isWrite } from "../requests/methods.ts";
import { aimedRefs } from "./aims.ts";
import { crossAccountProbe, failedControl, isRefusal, judge } from "./cross-account.ts";

/**
 * Sends A's token for B's object. Controls: A reads its own, and B reads its own.
 * Passes on 404 or 403. Fails on any 2xx, or on B's data in the answer.
 */
export const crossAccountRead = crossAccountProbe({
  name: "cross_account_read",
  expected: "404 or 403",
  applies: (operation) => !isWrite(operation),

  async tryAim(session, aim) {
    const { recipe, owner, what, optional } = aim;
    const call = session.call(recipe, { owner });
    const theirs = await session.control(recipe, "b");
    const ours = await session.control(recipe, "a");
    let unproven =
      failedControl("A's own object", ours) ?? failedControl("B's own request", theirs);
    const unmarked = aimedRefs(aim).some(({ resource }) => resource.owned);
    const holdsB = recogniser(
      session.fixtures,
      call,
      unproven ? undefined : { theirs, ours, unmarked },
    );
    const { answer, found, unfinished } = await walkPages(session.client, call, holdsB);
    const exchanges = [
      exchange(what, answer),
      exchange("control: A on its own object", ours),
      exchange("control: B on its own object", theirs),
    ];
    // Some APIs answer a token that has just expired with 403 or 404, as they would a stranger.
    if (isRefusal(answer) && !found && !unproven) {
      const again = await session.attempt(recipe);
      unproven = failedControl("A's own object, asked for again,", again.answer);
    }
    const tried = { call, answer, exchanges, ...judge({ answer, exposed: found, unproven }) };
    if (!optional || found) return tried;

    // An optional filter on a list may match nothing, and that is a refusal too.
    const filtered = succeeded(answer) && itemsOf(parseJson(answer.text)) !== undefined;
    if (unproven && answer.status > 0 && answer.status < 500)
      return { reason: `${what} proves nothing, since ${unproven}` };
    if (!filtered) return tried;
    if (!holdsB(theirs))
      return { reason: `${what} proves nothing, since B's own answer shows nothing of B's` };
    if (unfinished)
      return {
        ...tried,
        verdict: "inconclusive",
        exposure: undefined,
        actual: `${tried.actual}, but ${unfinished}`,
      };
    return {
      ...tried,
      verdict: "pass",
      exposure: undefined,
      note: "A filter by B's id matched nothing of B's.",
    };
  },
});
