import type { Mutation, TestDetails } from "../../core/evidence/policy.ts";
import { evaluate } from "../cedar/evaluator.ts";
import { headOf, refOf } from "../rules.ts";
import { answerer, type Setup } from "../setup.ts";
import { passes } from "./judge.ts";
import { mutantsOf } from "./mutants.ts";
import type { Case } from "./read.ts";

/** How well the cases hold the candidate in place: which rules and changes escape them. */
export function measureStrength(setup: Setup, cases: Case[]): TestDetails {
  const { rules, answer } = setup.candidate;
  const trials = cases.map(({ written, converted: { request } }) => ({
    written,
    request,
    answer: answer(request),
  }));
  const exercised = new Set(trials.flatMap((trial) => trial.answer.matched));
  const passing = trials.filter((trial) => passes(trial.written, trial.answer));
  const unnoticed: Mutation[] = [];
  let total = 0;
  for (const rule of rules) {
    // No mutation touches a head, so only these cases can notice one.
    const head = headOf(rule);
    const watching = passing.filter(({ request }) => evaluate(head, request, setup.entities));
    const involved = watching.flatMap(({ answer: { matched, errors } }) => [
      ...matched,
      ...errors.map((error) => error.rule),
    ]);
    const others = [...new Set(involved)].filter((other) => other !== rule);
    for (const mutant of mutantsOf(rule)) {
      const mutated = answerer(mutant.rule ? [...others, mutant.rule] : others, setup);
      const noticed = watching.some(({ written, request }) => !passes(written, mutated(request)));
      if (!noticed) unnoticed.push({ rule: refOf(rule), change: mutant.change });
      total += 1;
    }
  }
  return {
    cases: cases.length,
    unexercised: rules.filter((rule) => !exercised.has(rule)).map(refOf),
    mutations: { total, unnoticed },
  };
}
