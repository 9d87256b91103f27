import type { RuleRef } from "../core/evidence/policy.ts";
import { type Expr, type Rule, subexpressions } from "./cedar/ast.ts";
import type { Uid } from "./cedar/values.ts";
import { TAG } from "./gateways/gateway.ts";

export const HEAD = ["principal", "action", "resource"] as const;
export type HeadVariable = (typeof HEAD)[number];

export function refOf({ id, effect, scope, file, line }: Rule): RuleRef {
  return { id, effect, scope, file, line };
}

/** Balanced, so that a thousand operands nest ten deep. */
function join(op: "&&" | "||", operands: Expr[]): Expr {
  if (operands.length < 2) return operands[0] ?? { op: "literal", value: op === "&&" };
  const middle = operands.length >> 1;
  return { op, left: join(op, operands.slice(0, middle)), right: join(op, operands.slice(middle)) };
}

export const allOf = (operands: Expr[]) => join("&&", operands);
export const anyOf = (operands: Expr[]) => join("||", operands);
export const not = (arg: Expr): Expr => ({ op: "!", arg });

/** The operands of a chain of `&&` or of `||`, in order. */
export function operandsOf(expr: Expr, op: "&&" | "||"): Expr[] {
  return expr.op === op ? [...operandsOf(expr.left, op), ...operandsOf(expr.right, op)] : [expr];
}

/** A rule's head as an expression. */
export function headOf(rule: Pick<Rule, HeadVariable>): Expr {
  const tests = HEAD.flatMap((name) => {
    const { equals, is, in: groups } = rule[name];
    const left: Expr = { op: "var", name };
    const compare = (op: "==" | "in", uid: Uid): Expr => ({
      op,
      left,
      right: { op: "entity", uid },
    });
    return [
      ...(equals ? [compare("==", equals)] : []),
      ...(is ? [{ op: "is", left, type: is } satisfies Expr] : []),
      ...(groups ? [anyOf(groups.map((group) => compare("in", group)))] : []),
    ];
  });
  return allOf(tests);
}

/** An expression that is true exactly where the rule matches. */
export function matchOf(rule: Rule): Expr {
  const conditions = rule.conditions.map(({ kind, body }) => (kind === "when" ? body : not(body)));
  return allOf([headOf(rule), ...conditions]);
}

/** The entities that a rule names. */
export function entitiesOf(rule: Rule): Uid[] {
  return subexpressions(matchOf(rule)).flatMap((expr) => (expr.op === "entity" ? [expr.uid] : []));
}

/** The place in a request that an expression reads or tests for: `["context", "env"]`. */
export function pathOf(expr: Expr): string[] | undefined {
  if (expr.op === "var") return [expr.name];
  let steps: string[];
  if (expr.op === "." || expr.op === "has") steps = [expr.attr];
  else if ((expr.op === "getTag" || expr.op === "hasTag") && expr.right.op === "literal") {
    steps = [TAG, String(expr.right.value)];
  } else return undefined;
  const parent = pathOf(expr.left);
  return parent && [...parent, ...steps];
}

export function isPresenceTest(expr: Expr): boolean {
  return expr.op === "has" || expr.op === "hasTag";
}

export function startsWith(path: readonly string[], prefix: readonly string[]): boolean {
  return prefix.every((step, index) => path[index] === step);
}
