import { type Expr, mapChildren, type Rule, subexpressions } from "../cedar/ast.ts";
import { constructionOf, parseExtension } from "../cedar/extensions.ts";
import { formatExpr } from "../cedar/format.ts";
import { long } from "../cedar/values.ts";
import { allOf, anyOf, isPresenceTest, operandsOf, pathOf } from "../rules.ts";

/** A rule after one small change. Without `rule`, the change was to drop it. */
export interface Mutant {
  change: string;
  rule?: Rule;
}

interface Edit {
  change: string;
  from: Expr;
  to: Expr;
}

const ORDERINGS = /^(<|<=|>|>=|lessThan|lessThanOrEqual|greaterThan|greaterThanOrEqual)$/;

/** A constant number, decimal, time or duration, moved by its smallest step. */
function moved(bound: Expr, step: bigint): Expr | undefined {
  if (bound.op === "literal" && typeof bound.value === "bigint") {
    const value = bound.value + step;
    return long(value) === undefined ? undefined : { op: "literal", value };
  }
  const [text] = bound.op === "call" ? bound.args : [];
  if (bound.op !== "call" || text?.op !== "literal") return undefined;
  const { name } = bound;
  if (name !== "decimal" && name !== "datetime" && name !== "duration") return undefined;
  const quantity = parseExtension(name, String(text.value));
  if (!quantity || !("amount" in quantity)) return undefined;
  const { fn, args } = constructionOf({ ...quantity, amount: quantity.amount + step });
  const [value] = args;
  const spelt = fn === name && typeof value === "string";
  return spelt ? { ...bound, args: [{ op: "literal", value }] } : undefined;
}

function boundEdits(expr: Expr): Edit[] {
  if (!ORDERINGS.test(expr.op === "call" ? expr.name : expr.op)) return [];
  const sides = expr.op === "call" ? expr.args : "right" in expr ? [expr.left, expr.right] : [];
  return sides.flatMap((from) =>
    [-1n, 1n].flatMap((step) => {
      const to = moved(from, step);
      return to
        ? [{ change: `move the bound in ${formatExpr(expr)} to ${formatExpr(to)}`, from, to }]
        : [];
    }),
  );
}

function operandEdits(chain: Expr, isGuard: (expr: Expr) => boolean): Edit[] {
  if (chain.op !== "&&" && chain.op !== "||") return [];
  const operands = operandsOf(chain, chain.op);
  const join = chain.op === "&&" ? allOf : anyOf;
  return operands
    .filter((operand) => !isGuard(operand))
    .map((operand) => ({
      change: `drop the condition ${formatExpr(operand)}`,
      from: chain,
      to: join(operands.filter((other) => other !== operand)),
    }));
}

/** Every rule that is one small change away from this one. */
export function mutantsOf(rule: Rule): Mutant[] {
  const { effect, conditions } = rule;
  const all = conditions.flatMap(({ body }) => subexpressions(body));
  const keyOf = (expr: Expr) => JSON.stringify(pathOf(expr));
  const read = new Set(all.filter((expr) => !isPresenceTest(expr)).map(keyOf));
  // Without its `has`, a permit errors where it was false, which no decision can show.
  const isGuard = (expr: Expr) => isPresenceTest(expr) && read.has(keyOf(expr));
  const links = new Set(
    all.flatMap((expr) =>
      "right" in expr ? [expr.left, expr.right].filter(({ op }) => op === expr.op) : [],
    ),
  );
  const edits = [
    ...all.filter((expr) => !links.has(expr)).flatMap((chain) => operandEdits(chain, isGuard)),
    ...all.flatMap(boundEdits),
  ];
  const flipped = effect === "permit" ? "forbid" : "permit";
  return [
    { change: "drop the rule" },
    { change: `flip ${effect} to ${flipped}`, rule: { ...rule, effect: flipped } },
    ...conditions
      .filter(({ body }) => !isGuard(body))
      .map((dropped) => ({
        change: `drop ${dropped.kind} { ${formatExpr(dropped.body)} }`,
        rule: { ...rule, conditions: conditions.filter((other) => other !== dropped) },
      })),
    ...edits.map(({ change, from, to }) => {
      const apply = (expr: Expr): Expr => (expr === from ? to : mapChildren(expr, apply));
      const edited = conditions.map(({ kind, body }) => ({ kind, body: apply(body) }));
      return { change, rule: { ...rule, conditions: edited } };
    }),
  ];
}
