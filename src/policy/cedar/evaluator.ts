import type { Expr, Rule } from "./ast.ts";
import { chain, compileExpr } from "./closures.ts";
import { type Compiled, environment } from "./environment.ts";
import { shortCircuit } from "./operators.ts";
import type { Answer, Entities, Request, RuleError } from "./request.ts";
import { indexRules } from "./rule-index.ts";
import type { Value } from "./values.ts";

export type Evaluator = (request: Request, entities: Entities) => Answer;

/** What a list of rules did with a request, by their indexes in rising order. */
export interface Matches {
  matched: number[];
  errors: (Omit<RuleError, "rule"> & { index: number })[];
}

/** Neither a rule nor an expression is changed once made, so their closures can be kept. */
const closures = new WeakMap<Rule["conditions"] | Expr, Compiled>();

function conditionsOf({ conditions }: Rule): Compiled {
  let compiled = closures.get(conditions);
  if (!compiled) {
    const tests = conditions.flatMap(({ kind, body }): Expr[] =>
      kind === "when" ? chain(body, "&&") : [{ op: "!", arg: body }],
    );
    compiled = shortCircuit(tests.map(compileExpr), false);
    closures.set(conditions, compiled);
  }
  return compiled;
}

export function compileMatcher(
  rules: readonly Rule[],
): (request: Request, entities: Entities) => Matches {
  const candidatesOf = indexRules(rules);
  const conditions = rules.map(conditionsOf);
  return (request, entities) => {
    const env = environment(request, entities);
    const matches: Matches = { matched: [], errors: [] };
    const candidates = candidatesOf(env);
    for (let word = 0; word < candidates.length; word++) {
      for (let bits = candidates[word] ?? 0; bits !== 0; bits &= bits - 1) {
        const index = word * 32 + 31 - Math.clz32(bits & -bits);
        const holds = conditions[index]?.(env);
        if (holds) matches.matched.push(index);
        else if (holds === undefined) {
          matches.errors.push({ index, message: env.error, lacks: env.lacks });
        }
      }
    }
    return matches;
  };
}

/** Cedar's verdict: a forbid wins, else a permit allows, else the request is denied. */
export function answerOf(rules: readonly Rule[], matches: Matches): Answer {
  const matched = matches.matched.map((index) => rules[index] as Rule);
  const forbidden = matched.some(({ effect }) => effect === "forbid");
  return {
    decision: forbidden || matched.length === 0 ? "deny" : "allow",
    reasons: forbidden ? matched.filter(({ effect }) => effect === "forbid") : matched,
    matched,
    errors: matches.errors.map(({ index, ...error }) => ({ rule: rules[index] as Rule, ...error })),
  };
}

/** Compiles and indexes any list of rules. One changed rule costs little more than its own. */
export function compile(rules: readonly Rule[]): Evaluator {
  const match = compileMatcher(rules);
  return (request, entities) => answerOf(rules, match(request, entities));
}

/** The value of one expression, or nothing if it errors. */
export function evaluate(expr: Expr, request: Request, entities: Entities): Value | undefined {
  const compiled = closures.get(expr) ?? compileExpr(expr);
  closures.set(expr, compiled);
  return compiled(environment(request, entities));
}
