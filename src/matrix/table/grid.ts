import { type Location, MustdenyError } from "../../core/errors.ts";
import { parseCell } from "./sides.ts";

/** A table as its file words it, before any cell is judged. */
export interface RawTable {
  families: { name: string; location(): Location }[];
  rows: {
    actor: string;
    location(): Location;
    cells: { text: string; location(): Location }[];
  }[];
}

/** A row of a spreadsheet, with the number that its user sees. */
export interface GridRow {
  line: number;
  fields: string[];
}

const REMARKS = /^(notes?|comments?|remarks?|description|owner)$/i;

const isVerdict = (text: string) => typeof parseCell(text) !== "string";

/** Of several readings of one file, the one that looks most like a matrix. */
export function likeliest(grids: GridRow[][]): GridRow[] {
  const scored = grids.map((grid) => {
    const top = grid.slice(0, 50).flatMap(({ fields }) => fields.slice(1, 50));
    return { grid, verdicts: top.filter(isVerdict).length, fields: top.length };
  });
  scored.sort((a, b) => b.verdicts - a.verdicts || (a.verdicts ? 0 : b.fields - a.fields));
  return scored[0]?.grid ?? [];
}

/** Titles are narrower than the header, so it is the first widest row above the verdicts. */
function headerIndex(rows: GridRow[]): number {
  const filled = ({ fields }: GridRow) => fields.slice(1).filter(Boolean);
  const firstData = rows.findIndex((row) => {
    const texts = filled(row);
    return texts.filter(isVerdict).length * 2 >= Math.max(1, texts.length);
  });
  const widths = rows.slice(0, firstData < 0 ? 50 : firstData).map((row) => filled(row).length);
  return widths.reduce((best, width, at) => (width > (widths[best] ?? 0) ? at : best), 0);
}

/** Finds the table in a sheet that may have titles, empty rows and columns, and remarks. */
export function tableInGrid(grid: GridRow[], file: string): RawTable {
  const used = grid.filter(({ fields }) => fields.some(Boolean));
  const [header, ...body] = used.slice(headerIndex(used));
  const filled = new Set<number>();
  for (const { fields } of header ? [header, ...body] : []) {
    for (const [column, text] of fields.entries()) if (text) filled.add(column);
  }
  const all = [...filled].sort((a, b) => a - b);
  const title = (column: number) => header?.fields[column] ?? "";
  // "OK" is as likely a remark as a verdict.
  const hasVerdict = (column: number) =>
    body.some(({ fields: { [column]: text = "" } }) => !/^ok\.?$/i.test(text) && isVerdict(text));
  const actorColumn =
    all.find((column) => /^actors?$/i.test(title(column)) && !hasVerdict(column)) ?? all[0] ?? 0;
  // What stands to the left of the actors may be their team or a row number.
  const isLabel = (column: number) =>
    column < actorColumn && body.some(({ fields }) => fields[column]);
  const isRemark = (column: number) => isLabel(column) || REMARKS.test(title(column));
  const columns = all.filter(
    (column) => column !== actorColumn && (!isRemark(column) || hasVerdict(column)),
  );
  const at = (line: number, column: number) => () => ({ file, line, column: column + 1 });
  if (!header || body.length === 0 || columns.length === 0) {
    throw new MustdenyError("input", "There is no table here.", {
      location: { file },
      hint: "Name the resource families in the first row, and an actor at the start of each other.",
    });
  }
  if (columns.length > 1 && columns.every((column) => isVerdict(header.fields[column] ?? ""))) {
    throw new MustdenyError("input", "The table has no header.", {
      location: { file, line: header.line },
      hint: "Name the resource families in a row above this one.",
    });
  }
  return {
    families: columns.map((column) => ({
      name: header.fields[column] ?? "",
      location: at(header.line, column),
    })),
    rows: body.map(({ line, fields }) => ({
      actor: fields[actorColumn] ?? "",
      location: at(line, actorColumn),
      cells: columns.map((column) => ({ text: fields[column] ?? "", location: at(line, column) })),
    })),
  };
}
