const [QUOTE, BACKSLASH] = [34, 92];
const SLOT_BITS = 15;
const MAX_STRINGS = 2 ** (SLOT_BITS - 1);
const MAX_BYTES = 256;
/** Strings made to collide cost no more than this. */
const MAX_PROBES = 8;

/** The text of the JSON string in these bytes, if it is valid. */
export function decode(bytes: Buffer, start: number, end: number): string | undefined {
  try {
    return JSON.parse(bytes.toString("utf8", start, end));
  } catch {
    return undefined;
  }
}

/**
 * Recognises, by their bytes, JSON strings that a log repeats, and keeps what each means. The
 * strings are numbered from 1 and packed into flat arrays, since it is cache misses that take
 * the time. A full table starts afresh.
 */
export class Recurring<T> {
  readonly meanings: (T | undefined)[] = [undefined];
  /** With the quotes. */
  readonly lengths = new Uint16Array(MAX_STRINGS);
  private readonly slots = new Uint16Array(2 ** SLOT_BITS);
  private readonly starts = new Int32Array(MAX_STRINGS);
  /** Each string's bytes, four at a time. Its last four may overlap those before. */
  private readonly words = new Int32Array((MAX_STRINGS * MAX_BYTES) / 4);
  private filled = 0;
  private readonly interpret: (text: string) => T | undefined;

  constructor(interpret: (text: string) => T | undefined) {
    this.interpret = interpret;
  }

  /** The meaning of a string that `find` does not take. */
  meaningOf(text: string | undefined): T | undefined {
    return text === undefined ? undefined : this.interpret(text);
  }

  isAt(id: number, view: DataView, start: number): boolean {
    const last = start + (this.lengths[id] ?? 0) - 4;
    if (last < start || last + 4 > view.byteLength) return false;
    const { words } = this;
    let word = this.starts[id] ?? 0;
    for (let at = start; at < last; at += 4) {
      if (view.getInt32(at, true) !== words[word++]) return false;
    }
    return view.getInt32(last, true) === words[word];
  }

  /** The number of the string whose opening quote is at `start`; 0 if very short or long. */
  find(bytes: Buffer, view: DataView, start: number): number {
    const limit = Math.min(bytes.length, start + MAX_BYTES);
    let end = start + 1;
    let hash = 0;
    for (; end < limit; end++) {
      const byte = bytes[end] as number;
      if (byte === QUOTE) break;
      if (byte === BACKSLASH) end++;
      hash = ((hash << 5) - hash + byte) | 0;
    }
    if (end >= limit || end - start < 3) return 0;
    const home = Math.imul(hash, 0x9e3779b1) >>> (32 - SLOT_BITS);
    for (let probe = 0; probe < MAX_PROBES; probe++) {
      const id = this.slots[home ^ probe];
      if (!id) return this.add(home ^ probe, bytes, start, end + 1);
      if (this.isAt(id, view, start)) return id;
    }
    return 0;
  }

  private add(slot: number, bytes: Buffer, start: number, end: number): number {
    if (this.meanings.length === MAX_STRINGS) {
      this.slots.fill(0);
      this.lengths.fill(0);
      this.meanings.length = 1;
      this.filled = 0;
    }
    const id = this.meanings.push(this.meaningOf(decode(bytes, start, end))) - 1;
    this.slots[slot] = id;
    this.lengths[id] = end - start;
    this.starts[id] = this.filled;
    for (let at = start; at < end; at += 4) {
      this.words[this.filled++] = bytes.readInt32LE(Math.min(at, end - 4));
    }
    return id;
  }
}
