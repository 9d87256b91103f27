import { inflateRawSync } from "node:zlib";
import readWorkbook from "read-excel-file/node";
import { MustdenyError, messageOf } from "../../core/errors.ts";
import { formatBytes, suggest } from "../../core/words.ts";
import { likeliest, type RawTable, tableInGrid } from "./grid.ts";

const MAX_UNPACKED_BYTES = 32 * 1024 * 1024;
const MAX_SHEET_AREA = 5_000_000;
const LOCAL_HEADER = Buffer.from("PK\x03\x04", "latin1");

/** The reader lays out a sheet in full, up to its farthest cell. */
function sheetArea(xml: string): number {
  let [rows, columns] = [0, 0];
  for (const [, letters = "", row] of xml.matchAll(/(?: r="|ref="[A-Z]+\d+:)([A-Z]*)(\d+)"/g)) {
    const column = [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
    [rows, columns] = [Math.max(rows, Number(row)), Math.max(columns, column, 1)];
  }
  return rows * columns;
}

/** The reader has no limits of its own, and a small archive can unpack to gigabytes. */
function checkSize(zip: Buffer, file: string): void {
  const refuse = (message: string) => new MustdenyError("limit", message, { location: { file } });
  let allowance = MAX_UNPACKED_BYTES;
  for (let at = zip.indexOf(LOCAL_HEADER); at >= 0; at = zip.indexOf(LOCAL_HEADER, at + 1)) {
    let entry = "";
    try {
      const data = zip.subarray(at + 30 + zip.readUInt16LE(at + 26) + zip.readUInt16LE(at + 28));
      entry = inflateRawSync(data, { maxOutputLength: Math.max(1, allowance) }).toString("latin1");
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ERR_BUFFER_TOO_LARGE") continue;
      throw refuse(`The workbook unpacks past the limit of ${formatBytes(MAX_UNPACKED_BYTES)}.`);
    }
    allowance -= entry.length;
    if (entry.includes("sheetData") && sheetArea(entry) > MAX_SHEET_AREA) {
      throw refuse(`A sheet spans more than ${MAX_SHEET_AREA.toLocaleString("en-US")} cells.`);
    }
  }
}

/** Reads the named sheet, or else the one that looks most like a matrix. */
export async function xlsxTable(bytes: Buffer, file: string, name?: string): Promise<RawTable> {
  checkSize(bytes, file);
  const sheets = await readWorkbook(bytes).catch((cause) => {
    throw new MustdenyError("input", `Not a readable XLSX workbook: ${messageOf(cause)}`, {
      location: { file },
      hint: "Save it as XLSX without a password, or as CSV.",
    });
  });
  const chosen = sheets.filter(({ sheet }) => name === undefined || sheet === name);
  if (name !== undefined && chosen.length === 0) {
    const names = sheets.map(({ sheet }) => sheet);
    throw new MustdenyError("input", `There is no sheet named "${name}".`, {
      location: { file },
      hint: suggest(name, names),
    });
  }
  const grids = chosen.map(({ data }) =>
    data.map((row, index) => ({
      line: index + 1,
      fields: row.map((value) => String(value ?? "").trim()),
    })),
  );
  return tableInGrid(likeliest(grids), file);
}
