import { createRequire } from "node:module";
import { CORE_SCHEMA, loadAll, mergeTag, YAMLException } from "js-yaml";
import { type Location, MustdenyError } from "../core/errors.ts";
import { displayPath, type ReadOptions, readText } from "./files.ts";

const MAX_DEPTH = 100;
/** How many values aliases may add to those that the text spells out. */
const MAX_ALIASED_VALUES = 1_000_000;
const SCHEMA = CORE_SCHEMA.withTags(mergeTag);

export type KeyPath = readonly PropertyKey[];

/** One YAML or JSON document of the user's, with a way back from a value to its line. */
export interface Source {
  file: string;
  data: unknown;
  /** The place of the value at `path`, or of its nearest parent. The first call parses again. */
  locate(path: KeyPath): Location;
}

function checkExpansion(documents: unknown[], text: string, file: string): void {
  let allowance = text.length + MAX_ALIASED_VALUES;
  const visit = (value: unknown, depth: number): void => {
    if (--allowance < 0 || depth > MAX_DEPTH) {
      const limits = `${MAX_ALIASED_VALUES.toLocaleString("en-US")} values or ${MAX_DEPTH} levels`;
      throw new MustdenyError("limit", `YAML aliases expand past the limit of ${limits}.`, {
        location: { file },
      });
    }
    if (typeof value !== "object" || value === null) return;
    for (const child of Object.values(value)) visit(child, depth + 1);
  };
  visit(documents, 0);
}

/** js-yaml is fast but keeps no positions, so `yaml` reads the text again when one is wanted. */
function locator(text: string, file: string): (index: number, path: KeyPath) => Location {
  let parsed: { documents: import("yaml").Document[]; lines: import("yaml").LineCounter };
  return (index, path) => {
    const yaml: typeof import("yaml") = createRequire(import.meta.url)("yaml");
    if (!parsed) {
      const lines = new yaml.LineCounter();
      const options = { lineCounter: lines, uniqueKeys: false };
      parsed = { lines, documents: yaml.parseAllDocuments(text, options) };
    }
    let node: unknown = parsed.documents[index]?.contents;
    let place = node;
    for (const key of path) {
      const pair = yaml.isMap(node) && node.items.find((item) => `${item.key}` === String(key));
      node = pair ? pair.value : yaml.isSeq(node) ? node.items[Number(key)] : undefined;
      place = (pair ? pair.key : node) ?? place;
    }
    const { line, col } = parsed.lines.linePos((yaml.isNode(place) && place.range?.[0]) || 0);
    return { file, line, column: col };
  };
}

/** Each non-empty document of a YAML or JSON text. */
export function parseSources(text: string, file: string): Source[] {
  let documents: unknown[];
  try {
    documents = loadAll(text, { schema: SCHEMA, maxDepth: MAX_DEPTH });
  } catch (cause) {
    if (!(cause instanceof YAMLException)) throw cause;
    const { mark, reason } = cause;
    const location = { file, line: mark && mark.line + 1, column: mark && mark.column + 1 };
    throw new MustdenyError("input", `Not valid YAML or JSON: ${reason}.`, { location });
  }
  if (text.includes("*")) checkExpansion(documents, text, file);
  const locate = locator(text, file);
  return documents
    .map((data, index): Source => ({ file, data, locate: (path) => locate(index, path) }))
    .filter(({ data }) => data != null);
}

export function readSources(path: string, options?: ReadOptions): Source[] {
  return parseSources(readText(path, options), displayPath(path));
}

/** A file that holds one document. An empty file has `undefined` as its data. */
export function readSource(path: string, options?: ReadOptions): Source {
  const [first, second] = readSources(path, options);
  if (second) {
    throw new MustdenyError("input", "A second YAML document starts here; one is expected.", {
      location: second.locate([]),
      hint: 'Remove the "---" above it.',
    });
  }
  return first ?? emptySource(displayPath(path));
}

export function emptySource(file: string): Source {
  return { file, data: undefined, locate: () => ({ file }) };
}
