import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { isRecord } from "../core/collections.ts";
import { messageOf } from "../core/errors.ts";
import { suggest } from "../core/words.ts";
import { matcher } from "../project/patterns.ts";

interface Operator {
  /** What is wrong with the operand, if anything. */
  refuse?(operand: unknown): string | undefined;
  test(value: unknown, operand: unknown, wide: boolean): boolean;
}

const needs = (what: string, fits: (operand: unknown) => boolean) => (operand: unknown) =>
  fits(operand) ? undefined : `must be ${what}`;
const needsText = needs("text", (operand) => typeof operand === "string");

export function regexProblem(source: string): string | undefined {
  try {
    return void new RegExp(source);
  } catch (error) {
    return `is not a regular expression (${messageOf(error)})`;
  }
}

/** A server may take `["a"]` for `"a"`, so a prohibition looks at each item of a list. */
function textsOf(value: unknown, wide: boolean): string[] {
  if (!wide) return typeof value === "string" ? [value] : [];
  return [value].flat().flatMap((item) => (item === undefined || isRecord(item) ? [] : `${item}`));
}

const fold = (text: unknown, wide: boolean) => (wide ? `${text}`.toLowerCase() : `${text}`);

function comparison(holds: (value: number, bound: number) => boolean): Operator {
  return {
    refuse: needs("a number", (operand) => typeof operand === "number"),
    test: (value, bound, wide) =>
      (typeof value === "number" ? [value] : wide ? textsOf(value, wide) : []).some((number) =>
        holds(Number(number), Number(bound)),
      ),
  };
}

const OPERATORS: Record<string, Operator> = {
  $equals: { test: (value, operand) => isDeepStrictEqual(value, operand) },
  $not: { test: (value, operand, wide) => !matchesArguments(operand, value, !wide) },
  $in: {
    refuse: needs("a list", Array.isArray),
    test: (value, choices, wide) =>
      [choices].flat().some((choice) => matchesArguments(choice, value, wide)),
  },
  $exists: {
    refuse: needs("true or false", (operand) => typeof operand === "boolean"),
    test: (value, wanted) => (value != null) === wanted,
  },
  $contains: {
    test: (value, part, wide) =>
      (Array.isArray(value) && value.some((item) => matchesArguments(part, item, wide))) ||
      textsOf(value, wide).some((text) => fold(text, wide).includes(fold(part, wide))),
  },
  $like: {
    refuse: needsText,
    test(value, pattern, wide) {
      const matches = matcher([fold(pattern, wide)]);
      return textsOf(value, wide).some((text) => matches(fold(text, wide)));
    },
  },
  $regex: {
    refuse: (operand) => needsText(operand) ?? regexProblem(`${operand}`),
    test: (value, source, wide) =>
      textsOf(value, wide).some((text) => new RegExp(`${source}`, "i").test(text)),
  },
  $gt: comparison((value, bound) => value > bound),
  $gte: comparison((value, bound) => value >= bound),
  $lt: comparison((value, bound) => value < bound),
  $lte: comparison((value, bound) => value <= bound),
};

/**
 * Whether a value fits a matcher: a mapping names only the keys that matter, and a key such as
 * `$gt` is an operator. `wide` is for prohibitions: it also takes `"true"` for `true`, and `"500"`
 * for `500`, as many servers would.
 */
export function matchesArguments(wanted: unknown, value: unknown, wide = false): boolean {
  if (Array.isArray(wanted)) {
    return (
      Array.isArray(value) &&
      value.length === wanted.length &&
      wanted.every((item, index) => matchesArguments(item, value[index], wide))
    );
  }
  if (!isRecord(wanted)) {
    const spelt = (text: string) => text.trim().toLowerCase() === `${wanted}`.toLowerCase();
    return wanted === value || (wide && textsOf(value, wide).some(spelt));
  }
  return Object.entries(wanted).every(([key, operand]) => {
    if (key.startsWith("$")) return OPERATORS[key]?.test(value, operand, wide) ?? false;
    const field = isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined;
    return matchesArguments(operand, field, wide);
  });
}

function checkOperators(wanted: unknown, path: string[], context: z.RefinementCtx): void {
  if (typeof wanted !== "object" || wanted === null) return;
  for (const [key, operand] of Object.entries(wanted)) {
    const operator = OPERATORS[key];
    const message = !key.startsWith("$")
      ? undefined
      : operator
        ? operator.refuse?.(operand)
        : `is not an operator (${suggest(key, Object.keys(OPERATORS))})`;
    if (message) context.addIssue({ code: "custom", path: [...path, key], message });
    else if (key !== "$equals") checkOperators(operand, [...path, key], context);
  }
}

/** A matcher for a call's arguments, as users write it. */
export const argumentsMatcher = z
  .record(z.string(), z.unknown())
  .superRefine((wanted, context) => checkOperators(wanted, [], context))
  .describe(`Values that the arguments must have, or ${Object.keys(OPERATORS).join(", ")}.`);
