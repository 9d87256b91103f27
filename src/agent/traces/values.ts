import { createParser } from "eventsource-parser";
import { parseJson } from "../recording.ts";

/** Stands for the `[DONE]` that closes a stream of chat chunks. */
export const END_OF_STREAM = {};

function eventData(text: string): string[] {
  const data: string[] = [];
  createParser({ onEvent: (event) => data.push(event.data) }).feed(`${text}\n\n`);
  // A log of a stream often drops the empty line between events, which runs them together.
  return data.flatMap((each) => (parseJson(each) === undefined ? each.split("\n") : each));
}

/**
 * The JSON values in a file: one, one a line, several indented ones, or the data of server-sent
 * events. `damaged` says where the first part lies that is none of these.
 */
export function valuesOf(text: string): { values: unknown[]; damaged?: string | undefined } {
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
  let damaged: string | undefined;
  for (const [index, part] of parts.entries()) {
    if (part.trim() === "") continue;
    const value = part.trim() === "[DONE]" ? END_OF_STREAM : parseJson(part);
    if (value === undefined) damaged ??= `${place(index)} is not valid JSON`;
    else values.push(value);
  }
  return { values, damaged };
}
