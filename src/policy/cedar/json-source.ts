import { MustdenyError, messageOf } from "../../core/errors.ts";
import { parseSources, type Source } from "../../project/source.ts";
import { parseExactly, parseJson } from "./exact-json.ts";
import { placeOf } from "./wasm.ts";

function syntaxError(text: string, file: string): MustdenyError {
  let message = "";
  try {
    parseExactly(text);
  } catch (error) {
    message = messageOf(error);
  }
  const [, reason = message, index] = /^(.*) at position (\d+)$/s.exec(message) ?? [];
  return new MustdenyError("input", `Not valid JSON: ${reason}.`, {
    location: index ? placeOf(text, Number(index), { file }) : { file },
  });
}

/** A JSON document whose 64-bit integers stay exact, which those of `readSource` do not. */
export function jsonSource(text: string, file: string): Source {
  let located: Source | undefined;
  const locate: Source["locate"] = (path) => {
    try {
      located ??= parseSources(text, file)[0];
    } catch {
      // The problem at hand matters more than its line.
    }
    return located?.locate(path) ?? { file };
  };
  try {
    return { file, data: parseJson(text), locate };
  } catch {
    throw syntaxError(text, file);
  }
}
