import { type Expr, subexpressions } from "../cedar/ast.ts";
import { evaluate } from "../cedar/evaluator.ts";
import type { Entities, Request } from "../cedar/request.ts";
import { allOf, anyOf, isPresenceTest, not, operandsOf, pathOf } from "../rules.ts";

/** A test with no `&&`, `||` or `!` at its top, and the answer that is wanted of it. */
export interface Test {
  kind: "test";
  expr: Expr;
  want: boolean;
  /** The parts of `expr` that read the request, outermost first. */
  reads: Expr[];
}

export type Goal = Test | { kind: "all" | "any"; expr: Expr; want: boolean; parts: Goal[] };

/** What must hold for `expr` to evaluate to `want`, without an error. */
export function goalOf(expr: Expr, want = true): Goal {
  if (expr.op === "!") return goalOf(expr.arg, !want);
  if (expr.op === "if") {
    const { test, yes, no } = expr;
    const wanted = (branch: Expr) => (want ? branch : not(branch));
    return goalOf(anyOf([allOf([test, wanted(yes)]), allOf([not(test), wanted(no)])]));
  }
  if (expr.op === "&&" || expr.op === "||") {
    const parts = operandsOf(expr, expr.op).map((operand) => goalOf(operand, want));
    return { kind: (expr.op === "&&") === want ? "all" : "any", expr, want, parts };
  }
  return { kind: "test", expr, want, reads: subexpressions(expr).filter(pathOf) };
}

/**
 * 0 where the goal holds, and up to 1 otherwise. Of two requests, the nearer is the one that gets
 * further along a chain of `&&`, or that has more of the values which a test reads.
 */
export function distance(goal: Goal, request: Request, entities: Entities): number {
  const holds = () => evaluate(goal.expr, request, entities) === goal.want;
  if (goal.kind === "test") {
    if (holds()) return 0;
    const absent = goal.reads.filter(
      (read) => !isPresenceTest(read) && evaluate(read, request, entities) === undefined,
    );
    return 0.5 + absent.length / (2 * goal.reads.length || 1);
  }
  const { parts } = goal;
  if (goal.kind === "all") {
    for (const [index, part] of parts.entries()) {
      const rest = distance(part, request, entities);
      if (rest > 0) return (parts.length - 1 - index + rest) / parts.length;
    }
    return 0;
  }
  if (holds()) return 0;
  // A part may hold while the whole does not, because an earlier part errors.
  return parts.reduce((least, part) => Math.min(least, distance(part, request, entities) || 1), 1);
}

/** The tests that stand between a request and the goal, nearest first. */
export function obstacles(goal: Goal, request: Request, entities: Entities): Test[] {
  const far = (part: Goal) => distance(part, request, entities);
  if (goal.kind === "test") return [goal];
  if (goal.kind === "all") {
    const first = goal.parts.find((part) => far(part) > 0);
    return first ? obstacles(first, request, entities) : [];
  }
  const open = goal.parts.map((part) => ({ part, far: far(part) })).filter((each) => each.far > 0);
  // Evaluation stops at an error, so the part that errors may have to be settled the other way.
  const broken = open.find(({ part }) => evaluate(part.expr, request, entities) === undefined);
  const parts = open.sort((a, b) => a.far - b.far).map(({ part }) => part);
  if (broken) parts.push(goalOf(broken.part.expr, !broken.part.want));
  return parts.flatMap((part) => obstacles(part, request, entities));
}
