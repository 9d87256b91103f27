import type { Uid } from "./values.ts";

export type Variable = "principal" | "action" | "resource" | "context";
export type Comparison = "==" | "!=" | "<" | "<=" | ">" | ">=";
export type BinaryOperator =
  | Comparison
  | ("&&" | "||" | "+" | "-" | "*" | "in")
  | ("contains" | "containsAll" | "containsAny" | "hasTag" | "getTag");

/** An expression as it was written, except that `a has b.c` is spelt out with `&&`. */
export type Expr =
  /** Every Long literal is a bigint here. */
  | { op: "literal"; value: boolean | string | bigint }
  | { op: "entity"; uid: Uid }
  | { op: "var"; name: Variable }
  | { op: "!" | "neg" | "isEmpty"; arg: Expr }
  | { op: BinaryOperator; left: Expr; right: Expr }
  | { op: "." | "has"; left: Expr; attr: string }
  /** The literal pieces between wildcards: `"a*b*"` is `["a", "b", ""]`. */
  | { op: "like"; left: Expr; pieces: string[] }
  | { op: "is"; left: Expr; type: string; in?: Expr }
  | { op: "if"; test: Expr; yes: Expr; no: Expr }
  | { op: "set"; items: Expr[] }
  | { op: "record"; fields: [string, Expr][] }
  /** An extension function. A method has its receiver as the first argument. */
  | { op: "call"; name: string; args: Expr[] };

/** One third of a rule's head. `{}` takes everything; `is` and `in` may come together. */
export interface Constraint {
  equals?: Uid;
  is?: string;
  /** In any of these. Only an action can have more than one. */
  in?: Uid[];
}

export interface Condition {
  kind: "when" | "unless";
  body: Expr;
}

/** A static policy, or a template with one of its links filled in. */
export interface Rule {
  /**
   * Unique in its policy: the `@id` or the link's id, else `SCOPE/policyN` by its place in the
   * scope. A repeated id gets `#2`, `#3`.
   */
  id: string;
  /** The `@id`, or the link's id, where there is one. */
  name?: string;
  scope: string;
  file: string;
  line: number;
  column?: number;
  /** As written; for a link, the template. `formatRule` prints a rule from its syntax tree. */
  text: string;
  /** The entities in a template's slots, such as `?principal`. */
  slots?: Record<string, Uid>;
  annotations: Record<string, string>;
  effect: "permit" | "forbid";
  principal: Constraint;
  action: Constraint;
  resource: Constraint;
  conditions: Condition[];
}

/** A copy of `expr` with each direct child replaced. */
export function mapChildren(expr: Expr, map: (child: Expr) => Expr): Expr {
  switch (expr.op) {
    case "literal":
    case "entity":
    case "var":
      return expr;
    case "!":
    case "neg":
    case "isEmpty":
      return { ...expr, arg: map(expr.arg) };
    case ".":
    case "has":
    case "like":
      return { ...expr, left: map(expr.left) };
    case "is":
      return { ...expr, left: map(expr.left), ...(expr.in && { in: map(expr.in) }) };
    case "if":
      return { ...expr, test: map(expr.test), yes: map(expr.yes), no: map(expr.no) };
    case "set":
      return { ...expr, items: expr.items.map((item) => map(item)) };
    case "record":
      return { ...expr, fields: expr.fields.map(([name, value]) => [name, map(value)]) };
    case "call":
      return { ...expr, args: expr.args.map((arg) => map(arg)) };
    default:
      return { ...expr, left: map(expr.left), right: map(expr.right) };
  }
}

/** `expr` and every expression inside it, parents first. */
export function subexpressions(expr: Expr): Expr[] {
  const found: Expr[] = [];
  const visit = (node: Expr): Expr => {
    found.push(node);
    return mapChildren(node, visit);
  };
  visit(expr);
  return found;
}

/** `context.args.amount` as `["context", "args", "amount"]`; nothing for any other expression. */
export function attributePath(expr: Expr): [Variable, ...string[]] | undefined {
  if (expr.op === "var") return [expr.name];
  const parent = expr.op === "." && attributePath(expr.left);
  return parent ? [...parent, expr.attr] : undefined;
}
