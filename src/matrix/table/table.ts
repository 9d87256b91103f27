import { extname } from "node:path";
import { groupBy } from "../../core/collections.ts";
import { type Location, MustdenyError, throwAll } from "../../core/errors.ts";
import type { MatrixCell, MatrixTable, Side } from "../../core/evidence/matrix.ts";
import { count } from "../../core/words.ts";
import { displayPath, readBytes, readText } from "../../project/files.ts";
import { readSource } from "../../project/source.ts";
import type { RawTable } from "./grid.ts";
import { nameKey, parseCell } from "./sides.ts";
import { yamlTable } from "./yaml.ts";

const MAX_CELLS = 100_000;
const MAX_PROBLEMS = 10;
const CELL_HINT =
  'Write allow, deny, "approval: ROLE", or sides: "allow under $100; approval: finance otherwise".';
const EMPTY_ROW_HINT =
  "Give each cell of the row a verdict. If it is a heading or a footnote, move it above the header.";

export type CellSide = MatrixCell["sides"][number];

export function targetOf(actor: string, family: string, { when }: Side): string {
  return `${actor}/${family}${when ? ` (${when})` : ""}`;
}

/** The same for cells that say the same thing in other words or another order. */
export function cellKey(sides: Side[]): string {
  const keys = sides.map(({ access, approver = "", when = "" }) =>
    [access, nameKey(approver), nameKey(when)].join("\n"),
  );
  return keys.sort().join("\n");
}

function nameProblems(names: { name: string; location(): Location }[], what: string) {
  const seen = new Set<string>();
  return names.flatMap(({ name, location }) => {
    const key = nameKey(name);
    const repeated = seen.has(key);
    seen.add(key);
    if (key && !repeated) return [];
    const message = key ? `The ${what} "${name}" appears twice.` : `This ${what} has no name.`;
    return [{ message, location }];
  });
}

/** Checks every cell, and folds the actors whose rows say the same. */
export function buildTable(raw: RawTable, file: string): MatrixTable {
  const size = raw.rows.length * raw.families.length;
  if (size === 0 || size > MAX_CELLS) {
    const message = `The table has ${count(size, "cell")}; it may have 1 to ${count(MAX_CELLS, "cell")}.`;
    throw new MustdenyError(size ? "limit" : "input", message, { location: { file } });
  }
  const tidy = (name: string) => name.replace(/\s+/g, " ").trim();
  const families = raw.families.map(({ name }) => tidy(name));
  const actorNames = raw.rows.map(({ actor, location }) => ({ name: actor, location }));
  const problems: { message: string; location(): Location; hint?: string }[] = [
    ...nameProblems(raw.families, "column"),
    ...nameProblems(actorNames, "row"),
  ];
  const parsed = new Map<string, ReturnType<typeof parseCell>>();
  const rows = raw.rows.map(({ actor, cells }) => ({
    actor: tidy(actor),
    cells: cells.map(({ text, location }, index) => {
      const sides = parsed.get(text) ?? parseCell(text);
      parsed.set(text, sides);
      if (typeof sides !== "string") return sides;
      const message = `The cell in row "${actor}", column "${families[index]}" ${sides}.`;
      const hint = () => (cells.some((cell) => cell.text) ? CELL_HINT : EMPTY_ROW_HINT);
      problems.push({ message, location, hint: problems.length ? undefined : hint() });
      return [];
    }),
  }));
  throwAll(
    problems
      .slice(0, MAX_PROBLEMS)
      .map(
        ({ message, location, hint }) =>
          new MustdenyError("input", message, { location: location(), hint }),
      ),
  );

  const table: MatrixTable = {
    actors: rows.map((row) => row.actor),
    rows: [],
    families,
    cells: [],
  };
  for (const [first, ...same] of groupBy(rows, (row) =>
    row.cells.map(cellKey).join("\0"),
  ).values()) {
    if (!first) continue;
    const { actor, cells } = first;
    table.rows.push({ actor, folded: same.map((row) => row.actor) });
    for (const [index, family] of families.entries()) {
      const sides = (cells[index] ?? []).map((side) => ({
        ...side,
        target: targetOf(actor, family, side),
        probes: [],
      }));
      table.cells.push({ actor, family, sides });
    }
  }
  return table;
}

async function readRaw(path: string, sheet?: string, namedAt?: Location): Promise<RawTable> {
  const file = displayPath(path);
  const extension = extname(path).toLowerCase();
  if (/^\.(ya?ml|json)$/.test(extension)) return yamlTable(readSource(path, { namedAt }));
  if (/^\.xls[xm]$/.test(extension)) {
    return (await import("./xlsx.ts")).xlsxTable(readBytes(path, { namedAt }), file, sheet);
  }
  if (/^\.(xlsb?|ods|numbers)$/.test(extension)) {
    throw new MustdenyError("input", `A ${extension} workbook cannot be read.`, {
      location: { file },
      hint: "Save it as XLSX or CSV.",
    });
  }
  return (await import("./csv.ts")).csvTable(readText(path, { namedAt }), file);
}

/** Reads a CSV, XLSX or YAML table. No cell has a probe yet. */
export async function readTable(path: string, sheet?: string, namedAt?: Location) {
  return buildTable(await readRaw(path, sheet, namedAt), displayPath(path));
}

/** Finds rows and cells by names as people type them. */
export function indexTable(table: MatrixTable) {
  const rows = new Map(
    table.rows.flatMap((row, index) =>
      [row.actor, ...row.folded].map((actor) => [nameKey(actor), { actor, index }] as const),
    ),
  );
  const columns = new Map(table.families.map((family, index) => [nameKey(family), index]));
  const width = table.families.length;
  const cellsOf = (actor: string): MatrixCell[] => {
    const row = rows.get(nameKey(actor));
    return row ? table.cells.slice(row.index * width, (row.index + 1) * width) : [];
  };
  return {
    /** The actor's name as the table spells it. */
    actor: (name: string) => rows.get(nameKey(name))?.actor,
    cellsOf,
    cell(actor: string, family: string): MatrixCell | undefined {
      const [row, column] = [rows.get(nameKey(actor)), columns.get(nameKey(family))];
      return row && column !== undefined ? table.cells[row.index * width + column] : undefined;
    },
  };
}
