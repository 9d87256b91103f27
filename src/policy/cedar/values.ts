/**
 * Cedar's values, as plain data that can be sent to a worker thread.
 *
 * A Long is a number while that is exact and a bigint only beyond 2^53 (see `long`), so `===`
 * compares Longs. A set is an array, which may repeat a member. A record is a Map.
 */
export type Value = boolean | string | Long | Value[] | CedarRecord | Uid | Extension;
export type Long = number | bigint;
export type CedarRecord = Map<string, Value>;

export interface Uid {
  kind: "entity";
  type: string;
  id: string;
  /** As a policy spells it, `Agent::"deployer"`. Equal entities have equal text. */
  text: string;
}

/** Ten-thousandths for a decimal, and milliseconds for the others. */
export interface Quantity {
  kind: "decimal" | "datetime" | "duration";
  amount: bigint;
}

export interface IpAddress {
  kind: "ipaddr";
  bits: 32 | 128;
  address: bigint;
  prefix: number;
}

export type Extension = Quantity | IpAddress;

/**
 * A record of which a log holds only a part. Asking for an attribute that it `lacks`, even
 * with `has`, has no answer.
 */
export class PartialRecord extends Map<string, Value> {
  readonly lacks: (name: string) => boolean;

  constructor(known: Iterable<[string, Value]>, lacks: (name: string) => boolean) {
    // Passing them to `super` takes several times as long.
    super();
    for (const [name, value] of known) this.set(name, value);
    this.lacks = lacks;
  }
}

/** The Long for an integer, or nothing if it does not fit 64 bits. */
export function long(integer: bigint): Long | undefined {
  if (BigInt.asIntN(64, integer) !== integer) return undefined;
  return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
}

export function isLong(value: unknown): value is Long {
  return typeof value === "number" || typeof value === "bigint";
}

export function isUid(value: Value | undefined): value is Uid {
  return typeof value === "object" && (value as Uid).kind === "entity";
}

const ESCAPES: Record<string, string> = { "\n": "n", "\r": "r", "\t": "t", '"': '"', "\\": "\\" };

/** Text as a Cedar string literal. */
export function quote(text: string): string {
  const escaped = (char: string) => `\\${ESCAPES[char] ?? `u{${char.charCodeAt(0).toString(16)}}`}`;
  return `"${text.replace(/["\\\p{Cc}]/gu, escaped)}"`;
}

export function uid(type: string, id: string): Uid {
  return { kind: "entity", type, id, text: `${type}::${quote(id)}` };
}

const TYPE_NAME = /^[A-Za-z_]\w*(?:::[A-Za-z_]\w*)*$/;
const RESERVED = /(?:^|::)(?:true|false|if|then|else|in|is|like|has|__cedar)(?:::|$)/;

export function isTypeName(name: string): boolean {
  return TYPE_NAME.test(name) && !RESERVED.test(name);
}

const UNESCAPED: Record<string, string> = { n: "\n", r: "\r", t: "\t", "0": "\0" };
const ESCAPE = /\\(?:([nrt0\\'"])|x([0-7][\da-fA-F])|u\{([\da-fA-F]{1,6})\})/g;

/** Reads `Agent::"deployer"`. Anything else gives nothing. */
export function parseUid(text: string): Uid | undefined {
  const [, type, literal] = /^\s*([\w:]+)::"(.*)"\s*$/s.exec(text) ?? [];
  if (!type || literal === undefined || !isTypeName(type)) return undefined;
  let valid = !/["\\]/.test(literal.replace(ESCAPE, ""));
  const id = literal.replace(ESCAPE, (_, char?: string, byte?: string, point?: string) => {
    if (char) return UNESCAPED[char] ?? char;
    const code = Number.parseInt(byte ?? point ?? "", 16);
    valid &&= code <= 0x10ffff;
    return valid ? String.fromCodePoint(code) : "";
  });
  return valid && !/\p{Cs}/u.test(id) ? uid(type, id) : undefined;
}

export function typeOf(value: Value): string {
  if (typeof value === "boolean") return "bool";
  if (typeof value === "string") return "string";
  if (isLong(value)) return "long";
  if (Array.isArray(value)) return "set";
  return value instanceof Map ? "record" : value.kind;
}
