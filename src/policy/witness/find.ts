import { MustdenyError } from "../../core/errors.ts";
import type { PolicyCase } from "../../core/evidence/policy.ts";
import { passes } from "../cases/judge.ts";
import type { Expr, Rule } from "../cedar/ast.ts";
import type { Uid } from "../cedar/values.ts";
import { decides, type RuleChange } from "../changes/diff.ts";
import { convertRequest, jsonSafe } from "../requests.ts";
import { allOf, anyOf, type HeadVariable, headOf, matchOf, not } from "../rules.ts";
import type { Policy, Setup } from "../setup.ts";
import { type Attempt, attempt, someEntity, written } from "./attempt.ts";
import { search } from "./search.ts";

/** Solutions checked for one goal before it is given up. */
const MAX_CHECKED = 20;

/** Starts from entities such as the policy's own heads name, so that a witness reads as real. */
function startFor(setup: Setup, rule: Rule): Attempt {
  const pick = (variable: HeadVariable): Uid => {
    const heads = [rule, ...setup.candidate.rules].map((each) => each[variable]);
    const head = heads.find(({ equals, is }) => equals ?? is);
    return head?.equals ?? someEntity(setup, head?.is ?? setup.gateway.types[variable]);
  };
  const head = { principal: pick("principal"), action: pick("action"), resource: pick("resource") };
  return attempt(setup, { ...head, context: new Map(), arguments: new Map(), claims: new Map() });
}

/** True for the actions, and the types of principal and resource, that the schema allows. */
function allowedBySchema({ schema }: Setup): Expr[] {
  if (!schema) return [];
  const isOneOf = (name: HeadVariable, types: string[]) =>
    anyOf(types.map((type) => ({ op: "is", left: { op: "var", name }, type })));
  const shapes = [...schema.actions.values()].map(({ uid, principalTypes, resourceTypes }) =>
    allOf([
      headOf({ principal: {}, action: { equals: uid }, resource: {} }),
      isOneOf("principal", principalTypes),
      isOneOf("resource", resourceTypes),
    ]),
  );
  return [anyOf(shapes)];
}

/**
 * What a witness for `rule` of the policy `home` must meet. Under `weak` the rule decides it;
 * under `strong` the policy `away` also decides otherwise.
 */
function goalsFor(setup: Setup, rule: Rule, twin: Rule | undefined, home: Policy, away: Policy) {
  const matches = (policy: Policy, effect: Rule["effect"]) =>
    policy.rules.filter((each) => each.effect === effect).map(matchOf);
  const own = [matchOf(rule), ...allowedBySchema(setup)];
  if (twin?.effect === rule.effect) own.push(not(matchOf(twin)));
  const allows = allOf([anyOf(matches(away, "permit")), ...matches(away, "forbid").map(not)]);
  if (rule.effect === "forbid") return { strong: allOf([...own, allows]), weak: allOf(own) };
  const deciding = [...own, ...matches(home, "forbid").map(not)];
  return { strong: allOf([...deciding, not(allows)]), weak: allOf(deciding) };
}

/** The attempt as a case, if that case, read back like any other, passes and covers the change. */
function checked(setup: Setup, change: RuleChange, found: Attempt): PolicyCase | undefined {
  const asWritten = jsonSafe(written(found));
  try {
    const { request } = convertRequest(setup, asWritten);
    const answer = setup.candidate.answer(request);
    if (!decides(change, setup.active.answer(request), answer)) return undefined;
    const { rule, kind, after } = change;
    const witness: PolicyCase = {
      name: `witness for ${kind} rule ${rule.id}`,
      ...asWritten,
      expect: answer.decision,
      ...(after?.name && answer.reasons.includes(after) && { decidedBy: after.id }),
    };
    return passes(witness, answer) ? witness : undefined;
  } catch (error) {
    if (error instanceof MustdenyError) return undefined;
    throw error;
  }
}

/** A request that the changed rule decides; where there is one, a request whose decision changes. */
export function findWitness(setup: Setup, change: RuleChange): PolicyCase | undefined {
  const { active, candidate } = setup;
  const { before, after } = change;
  const goals = [
    ...(after ? [goalsFor(setup, after, before, candidate, active)] : []),
    ...(before ? [goalsFor(setup, before, after, active, candidate)] : []),
  ];
  const start = startFor(setup, change.rule);
  const solve = (goal: Expr) => {
    let left = MAX_CHECKED;
    for (const found of search(setup, goal, start)) {
      const witness = checked(setup, change, found);
      if (witness || --left === 0) return witness;
    }
    return undefined;
  };
  let fallback: PolicyCase | undefined;
  for (const { strong, weak } of goals) {
    const any = solve(weak);
    const best = any && solve(strong);
    if (best) return best;
    fallback ??= any;
  }
  return fallback;
}
