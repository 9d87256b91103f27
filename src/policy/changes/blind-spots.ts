import { setImmediate } from "node:timers/promises";
import type { BlindSpot, PolicyCase } from "../../core/evidence/policy.ts";
import type { RunContext } from "../../project/kind.ts";
import { passes } from "../cases/judge.ts";
import type { Case } from "../cases/read.ts";
import type { Tally } from "../replay/tally.ts";
import { convertRequest } from "../requests.ts";
import { refOf } from "../rules.ts";
import type { Setup } from "../setup.ts";
import { findWitness } from "../witness/find.ts";
import { decides, diffRules, type RuleChange, touches } from "./diff.ts";

/** What the log did with a change, in the senses of `touches` and `decides`. */
function useInLog({ active, candidate }: Setup, { before, after }: RuleChange, tally: Tally) {
  const old = before && tally.rules.active[active.rules.indexOf(before)];
  const fresh = after && tally.rules.draft[candidate.rules.indexOf(after)];
  // A permit that a forbid overrules shows nothing, whichever of its versions matched.
  const uneven = old?.matched !== fresh?.matched && old?.decided !== fresh?.decided;
  // Two versions can match equally many events and yet not the same ones.
  const swapped = tally.changes.some(
    ({ activeRules, draftRules }) =>
      activeRules.includes(before?.id ?? "") !== draftRules.includes(after?.id ?? "") &&
      (after?.effect === "forbid" || activeRules.length === 0 || draftRules.length === 0),
  );
  const toldApart = before?.effect !== after?.effect || uneven || swapped;
  return {
    touched: Boolean(old?.matched || fresh?.matched),
    decided: Boolean(old?.decided || fresh?.decided) && toldApart,
    moved: tally.changes.some(
      ({ activeRules, draftRules }) =>
        activeRules.includes(before?.id ?? "") || draftRules.includes(after?.id ?? ""),
    ),
  };
}

/** Whether the draft allows a witness that the active policy denies. */
function opensAccess(setup: Setup, witness: PolicyCase | undefined): boolean {
  if (witness?.expect !== "allow") return false;
  return setup.active.answer(convertRequest(setup, witness).request).decision === "deny";
}

/**
 * The changes that no event exercised. To be matched is enough only for a rule that has no
 * witness: a permit narrowed to staging matches all staging traffic, and that tests nothing.
 * Nor does traffic that was allowed already test a change that opens new access.
 */
export async function findBlindSpots(
  setup: Setup,
  tally: Tally,
  cases: Case[],
  { signal, progress }: RunContext,
) {
  const { active, candidate } = setup;
  const changes = diffRules(active.rules, candidate.rules);
  const passing = cases
    .map(({ written, converted: { request } }) => ({
      written,
      before: active.answer(request),
      after: candidate.answer(request),
    }))
    .filter(({ written, after }) => passes(written, after));
  const spots: BlindSpot[] = [];
  for (const [done, change] of changes.entries()) {
    const { touched, decided, moved } = useInLog(setup, change, tally);
    if (decided && moved) continue;
    const caseThat = (test: typeof decides) =>
      passing.find(({ before, after }) => test(change, before, after))?.written.name;
    const moving = caseThat(
      (_, before, after) => before.decision !== after.decision && decides(change, before, after),
    );
    progress({ phase: "seeking witnesses", done, total: changes.length });
    // A search blocks the thread, so Ctrl-C gets its turn between two.
    await setImmediate();
    if (signal.aborted) break;
    const found = moving === undefined ? findWitness(setup, change) : undefined;
    const opens = opensAccess(setup, found);
    if (decided && !opens) continue;
    const covering = moving ?? (opens ? undefined : caseThat(decides));
    const witness = covering === undefined ? found : undefined;
    if (covering === undefined && !witness && touched) continue;
    const closedBy = covering ?? (witness ? undefined : caseThat(touches));
    const { kind, rule } = change;
    spots.push({
      policy: rule.name ?? rule.id,
      change: kind,
      rule: refOf(rule),
      witness,
      closedBy,
    });
  }
  return spots;
}
