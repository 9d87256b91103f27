import { attributePath, type Expr, type Variable } from "./ast.ts";
import { attribute, sharedPath, tag, whole } from "./attributes.ts";
import { type Compiled, type Environment, fail, mistyped } from "./environment.ts";
import { membership } from "./equality.ts";
import { formatExpr } from "./format.ts";
import { callFunction } from "./functions.ts";
import { binary, bounded, like, OPERATORS, shortCircuit } from "./operators.ts";
import { isUid, long, type Value } from "./values.ts";

const VARIABLES: Record<Variable, Compiled> = {
  principal: (env) => env.request.principal,
  action: (env) => env.request.action,
  resource: (env) => env.request.resource,
  context: (env) => env.request.context,
};

const constants = new WeakMap<Compiled, Value>();

function constant(value: Value): Compiled {
  const compiled = () => value;
  constants.set(compiled, value);
  return compiled;
}

/** Builds a value from the operands' values; once and for all, where they are constants. */
function build(
  operands: Compiled[],
  make: (values: Value[], env: Environment) => Value | undefined,
): Compiled {
  const compiled: Compiled = (env) => {
    const values: Value[] = [];
    for (const operand of operands) {
      const value = operand(env);
      if (value === undefined) return undefined;
      values.push(value);
    }
    return make(values, env);
  };
  if (!operands.every((operand) => constants.has(operand))) return compiled;
  const value = compiled({} as Environment);
  return value === undefined ? compiled : constant(value);
}

/** The operands of a chain such as `a && b && c`. */
export function chain(expr: Expr, op: "&&" | "||"): Expr[] {
  return expr.op === op ? [...chain(expr.left, op), ...chain(expr.right, op)] : [expr];
}

/** A short name for an expression in a message. */
function nameOf(expr: Expr): string {
  if (expr.op === "hasTag" || expr.op === "getTag") {
    const key = expr.right.op === "literal" ? formatExpr(expr.right) : "…";
    return `${nameOf(expr.left)}.getTag(${key})`;
  }
  if (expr.op === ".") return `${nameOf(expr.left)}.${expr.attr}`;
  return expr.op === "var" || expr.op === "entity" ? formatExpr(expr) : "(…)";
}

function compileWhole(expr: Expr): Compiled {
  const compiled = compileExpr(expr);
  return constants.has(compiled) ? compiled : whole(compiled, nameOf(expr));
}

function compileAttribute({ op, left, attr }: Expr & { op: "." | "has" }): Compiled {
  const path = attributePath(left);
  const holder = { text: nameOf(left), inContext: path?.[0] === "context" };
  const compile = () => attribute(compileExpr(left), attr, holder, op === "has");
  return path ? sharedPath([op, ...path, attr], compile) : compile();
}

function compileEquality(expr: Expr & { op: "==" | "!="; left: Expr; right: Expr }): Compiled {
  if (expr.right.op !== "literal") {
    return binary(OPERATORS[expr.op], compileWhole(expr.left), compileWhole(expr.right));
  }
  const left = compileExpr(expr.left);
  const wanted = constants.get(compileExpr(expr.right));
  const whenEqual = expr.op === "==";
  return (env) => {
    const value = left(env);
    return value === undefined ? undefined : (value === wanted) === whenEqual;
  };
}

function compileContains(set: Compiled, member: Compiled): Compiled {
  const members = constants.get(set);
  if (!Array.isArray(members)) return binary(OPERATORS.contains, set, member);
  const has = membership(members, Number.POSITIVE_INFINITY);
  return (env) => {
    const value = member(env);
    return value === undefined ? undefined : has(value);
  };
}

function compileIs(expr: Expr & { op: "is" }): Compiled {
  const left = compileExpr(expr.left);
  const group = expr.in && compileExpr(expr.in);
  return (env) => {
    const value = left(env);
    if (!isUid(value)) return mistyped(env, value, "entity");
    if (value.type !== expr.type || !group) return value.type === expr.type;
    const groups = group(env);
    return groups === undefined ? undefined : OPERATORS.in(value, groups, env);
  };
}

/** A tree of closures. Nothing in a policy is ever turned into code. */
export function compileExpr(expr: Expr): Compiled {
  switch (expr.op) {
    case "literal": {
      const value = typeof expr.value === "bigint" ? long(expr.value) : expr.value;
      return value === undefined ? (env) => fail(env, "integer overflow") : constant(value);
    }
    case "entity":
      return constant(expr.uid);
    case "var":
      return VARIABLES[expr.name];
    case "&&":
    case "||":
      return shortCircuit(chain(expr, expr.op).map(compileExpr), expr.op === "||");
    case "!": {
      const arg = compileExpr(expr.arg);
      return (env) => {
        const value = arg(env);
        return typeof value === "boolean" ? !value : mistyped(env, value, "bool");
      };
    }
    case "neg":
      return binary(OPERATORS["-"], constant(0), compileExpr(expr.arg));
    case "isEmpty":
      return build([compileExpr(expr.arg)], ([set], env) =>
        Array.isArray(set) ? set.length === 0 : mistyped(env, set, "set"),
      );
    case "if": {
      const test = compileExpr(expr.test);
      const yes = compileExpr(expr.yes);
      const no = compileExpr(expr.no);
      return (env) => {
        const value = test(env);
        if (typeof value !== "boolean") return mistyped(env, value, "bool");
        return value ? yes(env) : no(env);
      };
    }
    case ".":
    case "has":
      return compileAttribute(expr);
    case "hasTag":
    case "getTag":
      return tag(
        compileExpr(expr.left),
        compileExpr(expr.right),
        nameOf(expr),
        expr.op === "hasTag",
      );
    case "like":
      return like(compileExpr(expr.left), expr.pieces);
    case "is":
      return compileIs(expr);
    case "set":
      return build(expr.items.map(compileWhole), (values) => values);
    case "record":
      return build(
        expr.fields.map(([, value]) => compileWhole(value)),
        (values) => new Map(expr.fields.map(([name], index) => [name, values[index] as Value])),
      );
    case "call":
      return build(expr.args.map(compileExpr), (args, env) =>
        callFunction(expr.name, args, (message) => fail(env, message)),
      );
    case "==":
    case "!=":
      return compileEquality({ ...expr, op: expr.op });
    case "<":
    case "<=":
    case ">":
    case ">=": {
      const [left, right] = [compileExpr(expr.left), compileExpr(expr.right)];
      const bound = constants.get(right);
      if (typeof bound === "number") return bounded(expr.op, left, bound);
      return binary(OPERATORS[expr.op], left, right);
    }
    case "contains":
      return compileContains(compileExpr(expr.left), compileWhole(expr.right));
    default:
      return binary(OPERATORS[expr.op], compileExpr(expr.left), compileExpr(expr.right));
  }
}
