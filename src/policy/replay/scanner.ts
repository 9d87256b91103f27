import { MAX_VALUE_DEPTH } from "../cedar/json.ts";
import type { CedarRecord, Uid, Value } from "../cedar/values.ts";
import type { LoggedEvent } from "./formats/format.ts";
import { decode, Recurring } from "./recurring.ts";

const [TAB, NEWLINE, RETURN, SPACE, QUOTE, COMMA, MINUS, COLON] = [9, 10, 13, 32, 34, 44, 45, 58];
const [OPEN_LIST, BACKSLASH, CLOSE_LIST, OPEN, CLOSE, ZERO, NINE] = [91, 92, 93, 123, 125, 48, 57];

/** Strings are cut from a copy of this many bytes, which is all that one can keep alive. */
const WINDOW_BYTES = 16_384;

/** A native line whose entities are resolved, and whose other values are Cedar's. */
export type ScannedLine = LoggedEvent & Record<"principal" | "action" | "resource", Uid>;

/** V8 interns the keys of objects, and compares interned strings without reading them. */
const intern = (text: string) => Object.keys({ __proto__: null, [text]: 0 })[0];

/**
 * Reads ordinary native lines straight from bytes into Cedar's values, in under half the time of
 * `JSON.parse` and `readContext`. It declines whatever is unusual or wrong (an escape such as
 * `__entity`, a fraction, a null, a long integer), so those two remain the definition.
 */
export class Scanner {
  /** The next byte to read. */
  at = 0;
  private bytes: Buffer = Buffer.alloc(0);
  private view: DataView = new DataView(this.bytes.buffer);
  private window = "";
  private windowStart = 0;
  private readonly words = new Recurring(intern);
  private readonly entities: Recurring<Uid>;
  /** For each key, the one that followed it last time. */
  private readonly nextKeys = new Uint16Array(this.words.lengths.length);
  private lastKey = 0;

  constructor(entityOf: (text: string) => Uid | undefined) {
    this.entities = new Recurring(entityOf);
  }

  open(bytes: Buffer): this {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.window = "";
    this.at = 0;
    return this;
  }

  /** Moves past white space, to the byte that it returns. The end counts as a newline. */
  private peek(): number {
    const byte = this.bytes[this.at] ?? 0;
    return byte > SPACE ? byte : this.skipSpace();
  }

  /** Apart from `peek`, which stays small enough for V8 to inline everywhere. */
  private skipSpace(): number {
    const { bytes } = this;
    for (; this.at < bytes.length; this.at++) {
      const byte = bytes[this.at] as number;
      if (byte > SPACE || (byte !== SPACE && byte !== TAB && byte !== RETURN)) return byte;
    }
    return NEWLINE;
  }

  private takes(byte: number): boolean {
    if (this.peek() !== byte) return false;
    this.at++;
    return true;
  }

  private cut(start: number, end: number): string {
    if (start < this.windowStart || end > this.windowStart + this.window.length) {
      this.windowStart = start;
      this.window = this.bytes.toString("latin1", start, Math.max(end, start + WINDOW_BYTES));
    }
    return this.window.slice(start - this.windowStart, end - this.windowStart);
  }

  private string(): string | undefined {
    const { bytes } = this;
    const start = this.at + 1;
    let plain = true;
    for (let at = start; at < bytes.length; at++) {
      const byte = bytes[at] as number;
      if (byte === QUOTE) {
        this.at = at + 1;
        return plain ? this.cut(start, at) : decode(bytes, start - 1, at + 1);
      }
      if (byte < SPACE) break;
      if (byte === BACKSLASH) at++;
      if (byte === BACKSLASH || byte > 127) plain = false;
    }
    return undefined;
  }

  private recurring<T>(table: Recurring<T>, id: number): T | undefined {
    if (id === 0) return table.meaningOf(this.string());
    this.at += table.lengths[id] ?? 0;
    return table.meanings[id];
  }

  private name<T>(table: Recurring<T>): T | undefined {
    if (this.peek() !== QUOTE) return undefined;
    return this.recurring(table, table.find(this.bytes, this.view, this.at));
  }

  /** A key and its colon. Lines mostly have their keys in one order, so it tries that first. */
  private key(): string | undefined {
    if (this.peek() !== QUOTE) return undefined;
    const { words, view, at } = this;
    const guess = this.nextKeys[this.lastKey] ?? 0;
    const id = words.isAt(guess, view, at) ? guess : words.find(this.bytes, view, at);
    this.nextKeys[this.lastKey] = id;
    this.lastKey = id;
    const key = this.recurring(words, id);
    return this.takes(COLON) ? key : undefined;
  }

  /** A fraction or an exponent is left unread, which fails the caller. */
  private integer(): number | undefined {
    const { bytes } = this;
    const negative = this.takes(MINUS);
    const start = this.at;
    let value = 0;
    for (let byte = bytes[start] ?? 0; byte >= ZERO && byte <= NINE; byte = bytes[++this.at] ?? 0) {
      value = value * 10 + (byte - ZERO);
    }
    const digits = this.at - start;
    if (digits === 0 || digits > 15 || (digits > 1 && bytes[start] === ZERO)) return undefined;
    return negative ? 0 - value : value;
  }

  private word(word: "true" | "false"): boolean {
    const found = this.cut(this.at, Math.min(this.at + word.length, this.bytes.length)) === word;
    if (found) this.at += word.length;
    return found;
  }

  private set(depth: number): Value[] | undefined {
    const set: Value[] = [];
    if (this.takes(CLOSE_LIST)) return set;
    do {
      const value = this.value(depth + 1);
      if (value === undefined) return undefined;
      set.push(value);
    } while (this.takes(COMMA));
    return this.takes(CLOSE_LIST) ? set : undefined;
  }

  private record(depth: number): CedarRecord | undefined {
    const record: CedarRecord = new Map();
    if (this.takes(CLOSE)) return record;
    do {
      const key = this.key();
      if (key === undefined || key === "__entity" || key === "__extn") return undefined;
      const value = this.value(depth + 1);
      if (value === undefined) return undefined;
      record.set(key, value);
    } while (this.takes(COMMA));
    return this.takes(CLOSE) ? record : undefined;
  }

  private value(depth: number): Value | undefined {
    const byte = this.peek();
    if (byte === QUOTE) return this.string();
    if (byte <= NINE) return this.integer();
    if (depth >= MAX_VALUE_DEPTH) return undefined;
    if (this.takes(OPEN)) return this.record(depth);
    if (this.takes(OPEN_LIST)) return this.set(depth);
    return this.word("true") || (this.word("false") ? false : undefined);
  }

  /** The line at `at`. After it declines one, `at` is astray. */
  line(): ScannedLine | undefined {
    if (!this.takes(OPEN)) return undefined;
    let principal: Uid | undefined, action: Uid | undefined, resource: Uid | undefined;
    let time: unknown, correlationId: unknown, context: unknown, decision: unknown;
    do {
      const key = this.key();
      let value: unknown;
      if (key === "principal") value = principal = this.name(this.entities);
      else if (key === "action") value = action = this.name(this.entities);
      else if (key === "resource") value = resource = this.name(this.entities);
      else if (key === "decision") value = decision = this.name(this.words);
      else if (key !== undefined && key !== "arguments" && key !== "claims") value = this.value(0);
      if (value === undefined) return undefined;
      if (key === "time") time = value;
      else if (key === "context") context = value;
      else if (key === "correlationId") correlationId = value;
    } while (this.takes(COMMA));
    if (!this.takes(CLOSE) || !this.takes(NEWLINE)) return undefined;
    if (!principal || !action || !resource) return undefined;
    return { time, correlationId, principal, action, resource, context, decision };
  }
}
