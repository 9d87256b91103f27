const [QUOTE, BACKSLASH] = [34, 92];
const SLOT_BITS = 14;
const MAX_BYTES = 256;

/** A JSON string that a log repeats, such as a key or the name of an agent. */
export interface Recurring {
  /** Interned, so that comparing it, or finding it in a Map, reads none of its characters. */
  text: string;
  /** With its quotes. */
  length: number;
  /** Its bytes, four at a time. The last four may overlap those before. */
  words: number[];
  /** For a key, the key that followed it last time. */
  next: Recurring | undefined;
}

/** By the hash of their bytes. A newcomer takes the slot. */
const slots = new Array<Recurring | undefined>(2 ** SLOT_BITS).fill(undefined);

export function isAt({ length, words }: Recurring, view: DataView, start: number): boolean {
  const last = start + length - 4;
  if (start + length > view.byteLength) return false;
  for (let n = 0; n < words.length; n++) {
    if (view.getInt32(Math.min(start + n * 4, last), true) !== words[n]) return false;
  }
  return true;
}

/** The text of the JSON string in these bytes, if it is valid. */
export function decode(bytes: Buffer, start: number, end: number): string | undefined {
  try {
    return JSON.parse(bytes.toString("utf8", start, end));
  } catch {
    return undefined;
  }
}

/** The string whose opening quote is at `start`, unless it is very short, long or invalid. */
export function recurringAt(bytes: Buffer, view: DataView, start: number): Recurring | undefined {
  const limit = Math.min(bytes.length, start + MAX_BYTES);
  let end = start + 1;
  let hash = 0;
  for (; end < limit; end++) {
    const byte = bytes[end] as number;
    if (byte === QUOTE) break;
    if (byte === BACKSLASH) end++;
    hash = ((hash << 5) - hash + byte) | 0;
  }
  const length = end + 1 - start;
  if (end >= limit || length < 4) return undefined;
  const slot = Math.imul(hash, 0x9e3779b1) >>> (32 - SLOT_BITS);
  const known = slots[slot];
  if (known?.length === length && isAt(known, view, start)) return known;
  const decoded = decode(bytes, start, end + 1);
  if (decoded === undefined) return undefined;
  const words: number[] = [];
  for (let at = start; at <= end; at += 4) words.push(view.getInt32(Math.min(at, end - 3), true));
  // The newcomer's rival must not stay alive through a chain of `next`.
  if (known) known.next = undefined;
  // V8 interns the keys of objects.
  const [text = decoded] = Object.keys({ __proto__: null, [decoded]: 0 });
  slots[slot] = { text, length, words, next: undefined };
  return slots[slot];
}
