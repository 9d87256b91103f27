import type * as Cedar from "@cedar-policy/cedar-wasm/nodejs";
import type { BinaryOperator, Constraint, Expr, Variable } from "./ast.ts";
import { readUid } from "./json.ts";
import type { Uid } from "./values.ts";

/** The operands of a node in Cedar's JSON policy format. Each operator has a few of them. */
interface Operands extends Record<"left" | "right" | "arg" | "if" | "then" | "else", Cedar.Expr> {
  attr: string | string[];
  pattern: Cedar.PatternElem[];
  entity_type: string;
  in?: Cedar.Expr;
}

function literal(value: unknown): Expr {
  if (typeof value === "object") return { op: "entity", uid: readUid(value) };
  const known = value as boolean | string | number | bigint;
  return { op: "literal", value: typeof known === "number" ? BigInt(known) : known };
}

function hasPath(left: Expr, [attr = "", ...rest]: string[]): Expr {
  const has: Expr = { op: "has", left, attr };
  if (rest.length === 0) return has;
  return { op: "&&", left: has, right: hasPath({ op: ".", left, attr }, rest) };
}

function pieces(pattern: Cedar.PatternElem[]): string[] {
  const found = [""];
  for (const element of pattern) {
    if (element === "Wildcard") found.push("");
    else found[found.length - 1] += element.Literal;
  }
  return found;
}

/** An expression from Cedar's JSON policy format. */
export function toExpr(est: Cedar.Expr): Expr {
  const [op = "", body] = Object.entries<unknown>(est)[0] ?? [];
  if (op === "Value") return literal(body);
  if (op === "Var") return { op: "var", name: body as Variable };
  if (op === "Set") return { op: "set", items: (body as Cedar.Expr[]).map(toExpr) };
  if (Array.isArray(body)) return { op: "call", name: op, args: body.map(toExpr) };
  if (op === "Record") {
    const fields = Object.entries(body as Record<string, Cedar.Expr>);
    return { op: "record", fields: fields.map(([name, value]) => [name, toExpr(value)]) };
  }
  const node = body as Operands;
  if (op === "!" || op === "neg" || op === "isEmpty") return { op, arg: toExpr(node.arg) };
  if (op === "if-then-else") {
    return { op: "if", test: toExpr(node.if), yes: toExpr(node.then), no: toExpr(node.else) };
  }
  const left = toExpr(node.left);
  if (op === ".") return { op, left, attr: String(node.attr) };
  if (op === "has") return hasPath(left, [node.attr].flat());
  if (op === "like") return { op, left, pieces: pieces(node.pattern) };
  if (op === "is") {
    return { op, left, type: node.entity_type, ...(node.in && { in: toExpr(node.in) }) };
  }
  return { op: op as BinaryOperator, left, right: toExpr(node.right) };
}

type Target = { entity: unknown } | { entities: unknown[] } | { slot: string };

export function toConstraint(
  est: Cedar.PrincipalConstraint | Cedar.ActionConstraint,
  fill: (slot: string) => Uid,
): Constraint {
  const uids = (target: Target) => {
    if ("slot" in target) return [fill(target.slot)];
    return ("entity" in target ? [target.entity] : target.entities).map((one) => readUid(one));
  };
  if (est.op === "All") return {};
  if (est.op === "==") return { equals: uids(est)[0] };
  if (est.op === "in") return { in: uids(est) };
  return { is: est.entity_type, ...(est.in && { in: uids(est.in) }) };
}
