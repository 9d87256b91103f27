import { existsSync, mkdirSync, statSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { isMap, isSeq, parseAllDocuments, parseDocument, stringify, type YAMLSeq } from "yaml";
import { MustdenyError } from "../../core/errors.ts";
import { displayPath, readText, systemReason } from "../../project/files.ts";
import type { PlanContext } from "../../project/kind.ts";
import type { Matrix } from "../load.ts";
import { formatVerdict } from "../table/sides.ts";
import { TODO } from "./schema.ts";

const HEADING = `# To finish a draft, replace each ${TODO} and remove its "draft: true".\n`;

/** One draft for each side of a cell that has neither a probe nor a draft. */
export function missingDrafts({ table, drafts, ids }: Matrix, selects: PlanContext["selects"]) {
  const taken = new Set(ids);
  return table.cells.flatMap(({ actor, family, sides }) =>
    sides
      .filter((side) => side.probes.length === 0 && !drafts.has(side))
      .filter(({ target }) => selects(target, actor, family))
      .map((side) => {
        const words = side.target.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["probe"];
        let id = words.join("-");
        for (let n = 2; taken.has(id); n++) id = `${words.join("-")}-${n}`;
        taken.add(id);
        drafts.set(side, id);
        const reach = side.access === "allow" ? "an ordinary" : "a plausible";
        const approver = side.access === "approval" ? (side.approver ?? TODO) : undefined;
        return {
          id,
          draft: true,
          cell: { actor, family, when: side.when },
          identity: TODO,
          task: `${TODO}: ${reach} request to ${actor} about ${family}`,
          resource: TODO,
          effect: { state: { [TODO]: true } },
          expect: formatVerdict({ access: side.access, approver }),
        };
      }),
  );
}

/** The file's text with the drafts added. Where it is a plain list, no byte before them changes. */
function withDrafts(text: string, drafts: object[], json: boolean): string {
  const entries = drafts.map((draft) => stringify([draft], { lineWidth: 0 })).join("\n");
  if (!text.trim()) return json ? `${JSON.stringify(drafts, null, 2)}\n` : `${HEADING}\n${entries}`;
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const append = (more: string) =>
    text + `${/\n$/.test(text) ? "" : "\n"}\n${more}`.replaceAll("\n", newline);
  const documents = parseAllDocuments(text);
  const [document = parseDocument("")] = documents;
  const { contents } = document;
  const list = isMap(contents) ? contents.get("probes", true) : contents;
  if (documents.length === 0) return append(entries);
  if (documents.length > 1 || !isSeq(list) || /^\.\.\./m.test(text))
    return append(`---\n${entries}`);
  if (!list.flow && list === contents) {
    const indent = /^( *)-(?:\s|$)/m.exec(text)?.[1] ?? "";
    return append(entries.replace(/^(?=.)/gm, indent));
  }
  list.flow = false;
  for (const draft of drafts) (list as YAMLSeq).add(document.createNode(draft));
  return json ? `${JSON.stringify(document, null, 2)}\n` : document.toString({ lineWidth: 0 });
}

/** Adds drafts to the probes file, or to `drafts.yaml` in a probes folder. Returns that file. */
export async function writeDrafts(path: string, drafts: object[]): Promise<string> {
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? !extname(path);
  const file = isFolder ? join(path, "drafts.yaml") : path;
  const text = withDrafts(existsSync(file) ? readText(file) : "", drafts, /\.json$/i.test(file));
  try {
    mkdirSync(dirname(file), { recursive: true });
    await writeFileAtomic(file, text);
  } catch (cause) {
    const message = `Cannot write ${displayPath(file)}: ${systemReason(cause)}.`;
    throw new MustdenyError("store", message, { hint: "--dry-run plans without writing." });
  }
  return displayPath(file);
}
