import { styleText } from "node:util";
import wrapAnsi from "wrap-ansi";
import { printable } from "../core/words.ts";
import type { Block } from "./blocks.ts";

const WIDTH = 100;

/** Colour for a terminal, and none for a pipe or under NO_COLOR. */
export function paint(style: Parameters<typeof styleText>[0], text: string): string {
  // Node 20 colours whatever the stream when it is given a list, so styles go one at a time.
  return [style]
    .flat()
    .reduce((all, each) => styleText(each, all, { stream: process.stdout }), text);
}

/** Measuring each character is slow, and plain text that fits needs none of it. */
function wrap(text: string, width: number): string {
  return text.length <= width && /^[ -~]*$/.test(text)
    ? text
    : wrapAnsi(text, width, { hard: true });
}

/** Text wrapped to the width after `first`, with its further lines below its start. */
export function hang(first: string, text: string, indent = first.length): string {
  const lines = wrap(printable(text), WIDTH - indent);
  return first + lines.replaceAll("\n", `\n${" ".repeat(indent)}`);
}

/** The first few items, and how many more there are. */
export function some(items: string[], most: number): string[] {
  if (items.length <= most + 1) return items;
  return [...items.slice(0, most), `and ${items.length - most} more`];
}

/** Rows in aligned columns. The widest columns give way, and their cells wrap. */
export function table(rows: string[][], indent = "  "): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((widest, row) => Math.min(WIDTH, Math.max(widest, row[column]?.length ?? 0)), 1),
  );
  const excess = () => widths.reduce((sum, width) => sum + width + 2, indent.length - 2) - WIDTH;
  while (excess() > 0 && Math.max(...widths) > 4) {
    const widest = Math.max(...widths);
    widths[widths.indexOf(widest)] = widest - 1;
  }
  return cells.flatMap((row) => {
    const wrapped = widths.map((width, i) => wrap(row[i] ?? "", width).split("\n"));
    return Array.from({ length: Math.max(...wrapped.map((lines) => lines.length)) }, (_, line) =>
      (indent + widths.map((w, i) => (wrapped[i]?.[line] ?? "").padEnd(w)).join("  ")).trimEnd(),
    );
  });
}

function bodyOf(block: Block): string[] {
  if ("facts" in block) return table(block.facts);
  if ("list" in block) return some(block.list, 20).map((item) => hang("  - ", item));
  if ("rows" in block) return table([block.columns, ...block.rows]);
  // Code is for pasting, so it is neither wrapped nor indented.
  return block.code.trimEnd().split("\n").map(printable);
}

export function renderBlock(block: Block): string {
  const title = block.title ? [paint("bold", hang("", block.title))] : [];
  return [...title, ...bodyOf(block)].join("\n");
}
