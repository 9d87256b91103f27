import { exchange } from "../client/answer.ts";
import { recogniser } from "../recognise/traces.ts";
import { isWrite } from "../requests/methods.ts";
import { aimedRefs } from "./aims.ts";
import { crossAccountProbe, failedControl, isRefusal, judge } from "./cross-account.ts";

/**
 * Sends A's token with a valid write on B's object. Controls: the same write succeeds on A's own,
 * and B reads its object before and after. Passes on 404 or 403 with the object unchanged.
 * Fails on any 2xx, and on a change whatever the status.
 */
export const crossAccountWrite = crossAccountProbe({
  name: "cross_account_write",
  expected: "404 or 403, and B's object unchanged",
  applies: isWrite,
  unaimed: { reason: "the request names no object, so there is none of B's to try" },

  async tryAim(session, aim) {
    const { recipe, owner, what, optional } = aim;
    // B's ids may be new once its object is restored, so what to look for is fixed first.
    const holdsB = recogniser(session.fixtures, session.call(recipe, { owner }));
    let exposed = false;
    const inspect = async (answer: Parameters<typeof holdsB>[0]) => {
      exposed = holdsB(answer);
    };
    const { call, answer, readBack, madeOwn } = await session.attempt(recipe, { owner, inspect });
    const changed = readBack.b === "changed";
    if (madeOwn && !exposed)
      return { reason: `${what} proves nothing: it only made A an object of that name` };
    const exchanges = [exchange(what, answer)];

    let unproven: string | undefined;
    const invalid = optional && [400, 422].includes(answer.status);
    if ((isRefusal(answer) || invalid) && !exposed && !changed) {
      if (
        optional &&
        recipe.role === "create" &&
        recipe.resource &&
        !session.fixtures.isRemovable(recipe.resource)
      ) {
        return {
          reason: `${what} has no control, which would make an object that nothing deletes`,
        };
      }
      // The control may be an earlier one, and some APIs answer a dead token with 403 or 404.
      const named = aimedRefs(aim).at(-1)?.resource;
      const lost = named && (await session.fixtures.isLost(named, "a"));
      const ours = await session.control(recipe);
      exchanges.push(exchange("control: A on its own object", ours));
      unproven = failedControl("A's own object", ours);
      if (unproven && optional) return { reason: `${what} proves nothing, since ${unproven}` };
      if (readBack.b !== "unchanged") unproven ??= "B could not read its object back";
      if (lost) unproven ??= "A could no longer read its own object";
    }
    return { call, answer, exchanges, ...judge({ answer, exposed, changed, unproven }) };
  },
});
