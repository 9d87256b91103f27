import { isUtf8 } from "node:buffer";
import { parseExactly } from "../cedar/exact-json.ts";
import { MAX_VALUE_DEPTH } from "../cedar/json.ts";
import { type Line, Unreadable } from "./formats/format.ts";
import type { ScannedLine, Scanner } from "./scanner.ts";

const NOT_JSON = new Unreadable("not a valid JSON object");
const BARE_RETURNS = new Unreadable("lines that end in a carriage return with no line feed");
const NOT_UTF8 = new Unreadable("not valid UTF-8");
const A_LIST = new Unreadable("a JSON list, where each line must be one event (try jq -c '.[]')");

type Visitor = (line: Line | Unreadable, offset: number, text: string) => void;

/** Hands each line that is not blank to `visit`, with its offset from the first line. */
export function eachLine(
  bytes: Uint8Array,
  visit: Visitor,
  wanted?: (text: string, offset: number) => boolean,
): void {
  const all = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
  const damaged = !isUtf8(bytes);
  for (let start = 0, offset = 0; start < all.length; offset++) {
    const newline = all.indexOf("\n", start);
    const end = newline < 0 ? all.length : newline;
    // Trimming drops a carriage return and a byte order mark too.
    const text = all.slice(start, end).trim();
    start = end + 1;
    if (text === "" || (wanted && !wanted(text, offset))) continue;
    visit(damaged && text.includes("\uFFFD") ? NOT_UTF8 : parseLine(text), offset, text);
  }
}

/**
 * `eachLine` for native lines, which first offers `visitScanned` each line that the scanner can
 * read. That may still decline it.
 */
export function scanLines(
  scanner: Scanner,
  chunk: Uint8Array,
  visitScanned: (logged: ScannedLine, offset: number) => boolean,
  visit: Visitor,
): void {
  const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
  scanner.open(bytes);
  let declined = isUtf8(bytes) ? 0 : Number.POSITIVE_INFINITY;
  for (let offset = 0; scanner.at < bytes.length; offset++) {
    const start = scanner.at;
    // Where most lines are declined, trying each costs more than it saves.
    const worthTrying = declined < 50 + offset / 2;
    const logged = worthTrying && scanner.line();
    if (logged && visitScanned(logged, offset)) continue;
    declined++;
    scanner.at = (worthTrying && bytes.indexOf("\n", start) + 1) || bytes.length;
    eachLine(bytes.subarray(start, scanner.at), (line, n, text) => visit(line, offset + n, text));
  }
}

function parseLine(text: string): Line | Unreadable {
  // A failing JSON.parse is slow, and most broken lines show it at one end.
  if (!text.startsWith("{") || !text.endsWith("}"))
    return /^\[\s*(\{|$)/.test(text) ? A_LIST : NOT_JSON;
  try {
    return JSON.parse(text);
  } catch {
    return text.includes("}\r{") ? BARE_RETURNS : NOT_JSON;
  }
}

/** Whether `JSON.parse` may have rounded an integer in this value. */
export function isRounded(json: unknown, depth = 0): boolean {
  if (typeof json === "number") return Math.abs(json) > Number.MAX_SAFE_INTEGER;
  if (typeof json !== "object" || json === null || depth > MAX_VALUE_DEPTH) return false;
  for (const key in json) if (isRounded((json as Line)[key], depth + 1)) return true;
  return false;
}

/** The line again, with every integer exact. */
export function parseLineExactly(text: string): Line {
  try {
    return parseExactly(text) as Line;
  } catch {
    throw new Unreadable("nested too deeply");
  }
}
