import { parse, stringify } from "lossless-json";

function exactNumber(text: string): number | bigint {
  return Number.isSafeInteger(Number(text)) || !/^-?\d{1,40}$/.test(text)
    ? Number(text)
    : BigInt(text);
}

/** The slower parser alone. Its errors end with "at position N" on every version of Node. */
export function parseExactly(text: string): unknown {
  return parse(text, null, {
    parseNumber: exactNumber,
    onDuplicateKey: ({ newValue }) => newValue,
  });
}

/** `JSON.parse`, but an integer beyond 2^53 is a bigint. */
export function parseJson(text: string): unknown {
  return /(?:^|[:,[])\s*-?\d{16}/.test(text) ? parseExactly(text) : JSON.parse(text);
}

/** `JSON.stringify`, but a bigint is written as a number. */
export function stringifyJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    return stringify(value) ?? "null";
  }
}
