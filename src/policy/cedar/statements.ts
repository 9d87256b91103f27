import { type Location, MustdenyError } from "../../core/errors.ts";
import { placeOf } from "./wasm.ts";

/**
 * cedar-wasm recurses once for each level of an expression, and dies when its stack runs out.
 * The weights follow the stack that each construct takes.
 */
const MAX_DEPTH = 200;
const WEIGHT = { logic: 1, operator: 2, bracket: 4 };

const TOKEN = /\/\/[^\r\n]*|"[^"\\]*(?:\\.[^"\\]*)*"?|\|\||&&|\??\w+|\S/gs;
const OPERATORS = new Set([".", "+", "-", "*", "!", "<", ">", "["]);

/** One policy's text, from its first annotation to its semicolon. */
export interface Statement {
  text: string;
  origin: Location & { line: number };
  isTemplate: boolean;
}

/** The depth of what is between one pair of brackets, from its operators' precedence alone. */
class Level {
  branches = 0;
  ors = 0;
  ands = 0;
  operators = 0;
  inner = 0;
  /** The deepest finished operand of the current `&&` chain, `||` chain and list. */
  deepest = { and: 0, or: 0, item: 0 };

  get conjunction(): number {
    return this.ands + Math.max(this.deepest.and, this.operators + this.inner);
  }

  get depth(): number {
    const item = this.branches + this.ors + Math.max(this.deepest.or, this.conjunction);
    return Math.max(this.deepest.item, item);
  }

  add(token: string): void {
    if (OPERATORS.has(token)) this.operators += WEIGHT.operator;
    else if (token === "if" || token === "when" || token === "unless") {
      this.branches += WEIGHT.operator;
    } else if (token === "&&") {
      const and = this.conjunction - this.ands;
      Object.assign(this, { operators: 0, inner: 0, ands: this.ands + WEIGHT.logic });
      this.deepest.and = and;
    } else if (token === "||") {
      this.deepest = { ...this.deepest, and: 0, or: Math.max(this.deepest.or, this.conjunction) };
      Object.assign(this, { operators: 0, inner: 0, ands: 0, ors: this.ors + WEIGHT.logic });
    } else if (token === "," || token === ";") {
      Object.assign(this, new Level(), { deepest: { and: 0, or: 0, item: this.depth } });
    }
  }
}

/** Feeds each token to `visit` with the number of open brackets, refusing deep nesting. */
function scan(
  text: string,
  file: string,
  brackets: { open: string; close: string },
  visit?: (token: string, index: number, open: number) => void,
): void {
  const outer: Level[] = [];
  let level = new Level();
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token.startsWith("//")) continue;
    level.add(token);
    if (brackets.open.includes(token)) {
      outer.push(level);
      level = new Level();
    } else if (brackets.close.includes(token)) {
      const depth = level.depth + WEIGHT.bracket;
      level = outer.pop() ?? level;
      level.inner = Math.max(level.inner, depth);
    }
    if (level.depth + outer.length * WEIGHT.bracket > MAX_DEPTH) {
      throw new MustdenyError("limit", `This is nested past the limit of ${MAX_DEPTH} levels.`, {
        location: placeOf(text, index, { file }),
        hint:
          "A bracket counts 4 levels, && and || count 1, and other operators 2. " +
          "Write a long || chain as [...].contains(x), or split the rule.",
      });
    }
    visit?.(token, index, outer.length);
  }
}

/** Refuses a schema that nests too deeply. */
export function checkSchemaNesting(text: string, file: string): void {
  scan(text, file, { open: "([{<", close: ")]}>" });
}

/** Cuts policy text into its policies, without judging their syntax. */
export function splitStatements(text: string, file: string): Statement[] {
  const statements: Statement[] = [];
  let previous = { index: 0, origin: { file } as Location };
  let start: number | undefined;
  let isTemplate = false;
  const finish = (end: number) => {
    if (start === undefined) return;
    const gap = text.slice(previous.index, start);
    const origin = { line: 1, ...placeOf(gap, gap.length, previous.origin) };
    statements.push({ text: text.slice(start, end), origin, isTemplate });
    previous = { index: start, origin };
    start = undefined;
    isTemplate = false;
  };
  scan(text, file, { open: "([{", close: ")]}" }, (token, index, open) => {
    start ??= index;
    isTemplate ||= token.startsWith("?");
    if (token === ";" && open === 0) finish(index + 1);
  });
  finish(text.trimEnd().length);
  return statements;
}
