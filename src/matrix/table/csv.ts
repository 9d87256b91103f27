import { parse } from "csv-parse/sync";
import { MustdenyError } from "../../core/errors.ts";
import { type GridRow, likeliest, type RawTable, tableInGrid } from "./grid.ts";

const SEPARATORS = [",", ";", "\t", "|"];

function gridOf(text: string, delimiter: string, to?: number): GridRow[] {
  const rows: GridRow[] = [];
  parse(text, {
    delimiter,
    to,
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_column_count: true,
    relax_quotes: true,
    trim: delimiter !== "\t",
    on_record(fields: string[], { lines }) {
      rows.push({ line: lines, fields: fields.map((field) => field.trim()) });
      return fields;
    },
  });
  return rows;
}

/** Reads separated values with whichever separator yields a matrix. */
export function csvTable(text: string, file: string): RawTable {
  const samples = SEPARATORS.map((separator) => {
    try {
      return gridOf(text, separator, 50);
    } catch {
      return [];
    }
  });
  const separator = SEPARATORS[samples.indexOf(likeliest(samples))] ?? ",";
  let grid: GridRow[];
  try {
    grid = gridOf(text, separator);
  } catch (cause) {
    const { lines, message } = cause as Error & { lines?: number };
    throw new MustdenyError("input", `Not valid CSV: ${message}.`, {
      location: { file, line: lines },
    });
  }
  // Excel's "sep=;" line is no part of the table.
  const rows = grid.filter(({ line, fields }) => line > 1 || !/^sep=/i.test(fields[0] ?? ""));
  return tableInGrid(rows, file);
}
