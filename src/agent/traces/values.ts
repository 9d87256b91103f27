import { createParser } from "eventsource-parser";
import { parseJson } from "../recording.ts";

/** Stands for the `[DONE]` that closes a stream of chat chunks. */
export const END_OF_STREAM = {};

/** Parsed, each takes far more memory than its text, so the file's size alone bounds nothing. */
const MAX_CONTAINERS = 2_000_000;
const MAX_LINES = 10_000_000;
/** A failed parse is slow, and a file with so many is no trace. */
const MAX_DAMAGED_PARTS = 1_000;

function exceeds(text: string, pattern: RegExp, limit: number): boolean {
  let found = 0;
  while (found <= limit && pattern.test(text)) found += 1;
  return found > limit;
}

function pastLimit(text: string): string | undefined {
  const over = (limit: number, what: string) =>
    `it holds more than the limit of ${limit.toLocaleString("en-US")} ${what}`;
  if (exceeds(text, /[{[]/g, MAX_CONTAINERS)) return over(MAX_CONTAINERS, "objects and lists");
  return exceeds(text, /\r\n?|\n/g, MAX_LINES) ? over(MAX_LINES, "lines") : undefined;
}

function eventData(text: string): string[] {
  const data: string[] = [];
  createParser({ onEvent: (event) => data.push(event.data) }).feed(`${text}\n\n`);
  // A log of a stream often drops the empty line between events, which runs them together.
  const runTogether = (each: string) => each.includes("\n") && parseJson(each) === undefined;
  return data.flatMap((each) => (runTogether(each) ? each.split("\n") : each));
}

/**
 * The JSON values in a file: one, one a line, several indented ones, or the data of server-sent
 * events. `damaged` says where the first part lies that is none of these.
 */
export function valuesOf(text: string): { values: unknown[]; damaged?: string | undefined } {
  const refusal = pastLimit(text);
  if (refusal) return { values: [], damaged: refusal };
  const whole = parseJson(text);
  if (whole !== undefined) return { values: Array.isArray(whole) ? whole : [whole] };
  const isStream = /^\s*(data|event|id|retry)?:/.test(text);
  const isIndented = !isStream && /^\s*[{[]\r?\n/.test(text);
  const parts = isStream ? eventData(text) : text.split(isIndented ? /\n(?=[{[])/ : /\r\n|\r|\n/);
  const place = (index: number) =>
    parts.length === 1
      ? "the file"
      : `${isStream ? "event" : isIndented ? "value" : "line"} ${index + 1}`;
  const values: unknown[] = [];
  const damage: string[] = [];
  for (const [index, part] of parts.entries()) {
    if (part.trim() === "") continue;
    const value = part.trim() === "[DONE]" ? END_OF_STREAM : parseJson(part);
    if (value !== undefined) values.push(value);
    else if (damage.push(`${place(index)} is not valid JSON`) === MAX_DAMAGED_PARTS) break;
  }
  return { values, damaged: damage[0] };
}
