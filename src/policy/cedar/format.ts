import type { Constraint, Expr, Rule } from "./ast.ts";
import { isExtensionKind } from "./extensions.ts";
import { isTypeName, quote } from "./values.ts";

const [IF, OR, AND, RELATION, SUM, PRODUCT, UNARY, MEMBER] = [0, 1, 2, 3, 4, 5, 6, 7] as const;
const INFIX: Record<string, number> = {
  ...{ "||": OR, "&&": AND, "+": SUM, "-": SUM, "*": PRODUCT },
  ...Object.fromEntries(["==", "!=", "<", "<=", ">", ">=", "in"].map((op) => [op, RELATION])),
};

const isName = (text: string) => isTypeName(text) && !text.includes(":");
const key = (name: string) => (isName(name) ? name : quote(name));

function precedence(expr: Expr): number {
  if (expr.op === "if") return IF;
  if (expr.op === "has" || expr.op === "like" || expr.op === "is") return RELATION;
  const negative = expr.op === "literal" && typeof expr.value === "bigint" && expr.value < 0n;
  return expr.op === "!" || expr.op === "neg" || negative ? UNARY : (INFIX[expr.op] ?? MEMBER);
}

/** In brackets, unless it binds at least as tightly as `level`. */
function operand(expr: Expr, level: number): string {
  return precedence(expr) >= level ? formatExpr(expr) : `(${formatExpr(expr)})`;
}

function method(receiver: Expr, name: string, args: Expr[]): string {
  return `${operand(receiver, MEMBER)}.${name}(${args.map(formatExpr).join(", ")})`;
}

export function formatExpr(expr: Expr): string {
  switch (expr.op) {
    case "literal":
      return typeof expr.value === "string" ? quote(expr.value) : String(expr.value);
    case "entity":
      return expr.uid.text;
    case "var":
      return expr.name;
    case "!":
      return `!${operand(expr.arg, MEMBER)}`;
    case "neg":
      return `-(${formatExpr(expr.arg)})`;
    case "isEmpty":
      return method(expr.arg, expr.op, []);
    case ".":
      return (
        operand(expr.left, MEMBER) + (isName(expr.attr) ? `.${expr.attr}` : `[${key(expr.attr)}]`)
      );
    case "has":
      return `${operand(expr.left, SUM)} has ${key(expr.attr)}`;
    case "like": {
      const pieces = expr.pieces.map((piece) => quote(piece).slice(1, -1).replaceAll("*", "\\*"));
      return `${operand(expr.left, SUM)} like "${pieces.join("*")}"`;
    }
    case "is":
      return `${operand(expr.left, SUM)} is ${expr.type}${expr.in ? ` in ${operand(expr.in, SUM)}` : ""}`;
    case "if":
      return `if ${formatExpr(expr.test)} then ${formatExpr(expr.yes)} else ${formatExpr(expr.no)}`;
    case "set":
      return `[${expr.items.map(formatExpr).join(", ")}]`;
    case "record":
      return `{${expr.fields.map(([name, value]) => `${key(name)}: ${formatExpr(value)}`).join(", ")}}`;
    case "call": {
      const [receiver, ...rest] = expr.args;
      if (receiver && expr.name !== "ip" && !isExtensionKind(expr.name)) {
        return method(receiver, expr.name, rest);
      }
      return `${expr.name}(${expr.args.map(formatExpr).join(", ")})`;
    }
    default: {
      const level = INFIX[expr.op];
      if (level === undefined) return method(expr.left, expr.op, [expr.right]);
      const left = operand(expr.left, level === RELATION ? SUM : level);
      return `${left} ${expr.op} ${operand(expr.right, level + 1)}`;
    }
  }
}

function formatConstraint(variable: string, { equals, is, in: groups }: Constraint): string {
  const list = groups?.map(({ text }) => text).join(", ");
  const within = groups && `in ${groups.length === 1 ? list : `[${list}]`}`;
  return [variable, equals && `== ${equals.text}`, is && `is ${is}`, within]
    .filter(Boolean)
    .join(" ");
}

/** One line with no comment or annotation, so rules that differ only in those print alike. */
export function formatRule(rule: Rule): string {
  const parts = ["principal", "action", "resource"] as const;
  const head = parts.map((part) => formatConstraint(part, rule[part])).join(", ");
  const conditions = rule.conditions.map(({ kind, body }) => ` ${kind} { ${formatExpr(body)} }`);
  return `${rule.effect} (${head})${conditions.join("")};`;
}
