import { printable } from "../core/words.ts";
import type { Block } from "./blocks.ts";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

/** Text that stays text in a paragraph, heading, list or table cell. */
export function escapeMarkdown(text: string): string {
  return (
    printable(text)
      .replace(/[&<>]/g, (character) => ENTITIES[character] ?? character)
      // An underscore between letters is no emphasis, so tool names stay readable in the source.
      .replace(
        /[\\`*[\]|~$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|^\s*[#+=-]/gu,
        (match) => `${match.slice(0, -1)}\\${match.at(-1)}`,
      )
  );
}

/** A fence longer than any run of backticks inside it cannot be closed early. */
export function codeBlock(code: string, language = ""): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return [fence + language, ...code.trimEnd().split("\n").map(printable), fence].join("\n");
}

function table(columns: string[], rows: string[][]): string {
  const line = (cells: string[]) => `| ${cells.map(escapeMarkdown).join(" | ")} |`;
  return [line(columns), `|${"---|".repeat(columns.length)}`, ...rows.map(line)].join("\n");
}

function bodyOf(block: Block): string {
  if ("rows" in block) return table(block.columns, block.rows);
  if ("code" in block) return codeBlock(block.code, block.language);
  const items =
    "list" in block
      ? block.list.map(escapeMarkdown)
      : block.facts.map(([name, value]) => `**${escapeMarkdown(name)}:** ${escapeMarkdown(value)}`);
  return items.map((item) => `- ${item}`).join("\n");
}

export function renderBlock(block: Block): string {
  return block.title ? `## ${escapeMarkdown(block.title)}\n\n${bodyOf(block)}` : bodyOf(block);
}
