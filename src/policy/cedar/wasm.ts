import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { setFlagsFromString } from "node:v8";
import { compileFunction } from "node:vm";
import type * as Cedar from "@cedar-policy/cedar-wasm/nodejs";
import { type Location, MustdenyError, messageOf } from "../../core/errors.ts";
import { parseJson, stringifyJson } from "./exact-json.ts";

type Wasm = typeof Cedar;
let instance: Wasm | undefined;

/**
 * Everything crosses into the wasm as JSON text, so its glue gets a `JSON` that keeps 64-bit
 * integers exact. Running the glue ourselves also gives a fresh instance whenever we ask.
 */
function load(): Wasm {
  // Without this, Node 20 dies uncatchably once a loop of calls gets hot.
  setFlagsFromString("--no-turbo-inline-js-wasm-calls");
  // Optimised, the wasm takes twice the stack, so a rule that it decides now could kill it later.
  // Its few hundred calls a run would not repay the optimising either.
  setFlagsFromString("--no-wasm-tier-up");
  setFlagsFromString("--no-wasm-dynamic-tiering");
  const require = createRequire(import.meta.url);
  const filename = require.resolve("@cedar-policy/cedar-wasm/nodejs");
  const scope = {
    exports: {},
    require,
    __dirname: dirname(filename),
    JSON: { parse: parseJson, stringify: stringifyJson },
  };
  const glue = compileFunction(readFileSync(filename, "utf8"), Object.keys(scope), { filename });
  glue(...Object.values(scope));
  // A module keeps the tiering that it was compiled with. Others get the default back.
  setFlagsFromString("--wasm-dynamic-tiering");
  return scope.exports as Wasm;
}

/** Calls cedar-wasm. A throw damages an instance for good, so the next call gets a new one. */
export function withCedar<T>(use: (cedar: Wasm) => T, location?: Location): T {
  instance ??= load();
  try {
    return use(instance);
  } catch (cause) {
    instance = undefined;
    const message = `Cedar cannot read this input: ${messageOf(cause)}.`;
    throw new MustdenyError("input", message, { location, cause });
  }
}

/** The place of `text[index]`, where the text starts at `origin`. */
export function placeOf(text: string, index: number, origin: Location): Location {
  const lines = text.slice(0, index).split(/\r\n?|\n/);
  const indent = lines.length === 1 ? (origin.column ?? 1) : 1;
  const column = [...(lines.at(-1) ?? "")].length + indent;
  return { file: origin.file, line: (origin.line ?? 1) + lines.length - 1, column };
}

function sentence(text: string): string {
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}${/[.?]$/.test(text) ? "" : "."}`;
}

const PREAMBLE =
  /^(failed to parse \w+ from \w+|for policy `.*?`|error parsing schema|error during .*?)[:,] /;

/** A curly quote or an invisible space, as a word processor leaves them. */
function strayCharacter(text: string, index: number): string | undefined {
  const code = text.codePointAt(index) ?? 32;
  if (code >= 32 && code < 127) return undefined;
  const name = `U+${code.toString(16).toUpperCase().padStart(4, "0")}`;
  return /[\t\r\n]/.test(text.charAt(index))
    ? undefined
    : `${name} can stand only in a string or a comment`;
}

/** Cedar's errors about `text`, in the order of the text. Its offsets count UTF-8 bytes. */
export function problemsIn(
  errors: Cedar.DetailedError[],
  text: string,
  origin: Location,
): MustdenyError[] {
  return errors
    .flatMap((error) => [error, ...(error.related ?? [])])
    .map((error) => ({ ...error, at: error.sourceLocations?.[0] }))
    .sort((a, b) => (a.at?.start ?? 0) - (b.at?.start ?? 0))
    .map(({ message, help, at }) => {
      const index = at && Buffer.from(text).toString("utf8", 0, at.start).length;
      const hint = (index !== undefined && strayCharacter(text, index)) || (help ?? at?.label);
      return new MustdenyError("input", sentence(message.replace(PREAMBLE, "")), {
        location: index === undefined ? origin : placeOf(text, index, origin),
        hint: hint ? sentence(hint) : undefined,
      });
    });
}
