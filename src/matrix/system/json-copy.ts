import { formatBytes } from "../../core/words.ts";
import { MAX_VALUE_BYTES, MAX_VALUE_DEPTH } from "./hooks.ts";

/** A value as JSON text, within the limits. A Map or Set is spelt out, as `{}` would hide an effect. */
export function toJson(data: unknown): string | undefined {
  const depths = new WeakMap<object, number>();
  const text: string | undefined = JSON.stringify(data, function (this: object, _key, raw) {
    if (typeof raw === "bigint") return Number.isSafeInteger(Number(raw)) ? Number(raw) : `${raw}`;
    if (typeof raw !== "object" || raw === null) return raw;
    // Each of these would be copied as `{}`, in which no effect ever shows.
    if (raw instanceof Response || raw instanceof Promise || Symbol.asyncIterator in raw) {
      throw new Error("its result holds a Response, promise or stream that was not read");
    }
    const value =
      raw instanceof Map ? Object.fromEntries(raw) : raw instanceof Set ? [...raw] : raw;
    const depth = (depths.get(this) ?? 0) + 1;
    if (depth > MAX_VALUE_DEPTH) {
      throw new Error(`its result nests past the limit of ${MAX_VALUE_DEPTH} levels`);
    }
    depths.set(value, depth);
    return value;
  });
  if (text !== undefined && Buffer.byteLength(text) > MAX_VALUE_BYTES) throw tooLarge();
  return text;
}

export function fromJson(text: string | undefined): unknown {
  return text === undefined ? undefined : JSON.parse(text);
}

export function tooLarge(): Error {
  return new Error(`its result is larger than the limit of ${formatBytes(MAX_VALUE_BYTES)}`);
}
