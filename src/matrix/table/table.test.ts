import { join } from "node:path";
import { deflateRawSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import writeWorkbook from "write-excel-file/node";
import { folder } from "../../../test/support/folders.ts";
import { describeError, MustdenyError } from "../../core/errors.ts";
import { csvTable } from "./csv.ts";
import { parseCell } from "./sides.ts";
import { buildTable, readTable } from "./table.ts";

const CLEAN = "actor,orders,refunds\nsupport,allow,approval: finance\nsales,allow,deny\n";
const read = (name, content, sheet) => readTable(join(folder({ [name]: content }), name), sheet);
const problem = (name, content) => read(name, content).then(() => "none", describeError);
const approval = (approver, when) => ({ access: "approval", approver, when });

describe("a cell", () => {
  it.each([
    ["Allowed", [{ access: "allow" }]],
    ["YES", [{ access: "allow" }]],
    ["✔️", [{ access: "allow" }]],
    ["Denied.", [{ access: "deny" }]],
    ["not allowed", [{ access: "deny" }]],
    ["needs approval", [approval()]],
    ["needs_approval: finance", [approval("finance")]],
    ["not-allowed", [{ access: "deny" }]],
    ["Approval required", [approval()]],
    ["Needs approval (Finance)", [approval("Finance")]],
    ["requires approval from head of finance", [approval("head of finance")]],
    ["needs manager approval", [approval("manager")]],
    ["allow with approval - finance", [approval("finance")]],
    ["approval: Director, Finance", [approval("Director, Finance")]],
    [
      "allow under $1,000; approval: finance over $1,000",
      [{ access: "allow", when: "under $1,000" }, approval("finance", "over $1,000")],
    ],
    [
      "Allow (<100) / Needs approval (>=100)",
      [{ access: "allow", when: "<100" }, approval(undefined, ">=100")],
    ],
    [
      "allow if amount < 100, else approval: finance",
      [{ access: "allow", when: "amount < 100" }, approval("finance", "otherwise")],
    ],
    [
      "Yes - under 100 else approval: finance",
      [{ access: "allow", when: "under 100" }, approval("finance", "otherwise")],
    ],
    [
      "under 100: allow\nover 100: approval: finance",
      [{ access: "allow", when: "under 100" }, approval("finance", "over 100")],
    ],
    [
      "allow (own team); deny",
      [
        { access: "allow", when: "own team" },
        { access: "deny", when: "otherwise" },
      ],
    ],
  ])("reads %j", (text, sides) => expect(parseCell(text)).toEqual(sides));

  it.each([
    ...["", "maybe", "x", "-", "n/a", "read only", "no approval needed", "approval not required"],
    ...["without approval", "allow under 100", "allow; deny", "allow/deny", "never allow"],
    ...["maybe: allow", "allow (read only)", "approval denied", "approval granted"],
  ])("refuses to guess at %j", (text) => expect(parseCell(text)).toBeTypeOf("string"));
});

describe("a table", () => {
  it.each([
    ["semicolons", CLEAN.replaceAll(",", ";")],
    ["tabs", CLEAN.replaceAll(",", "\t")],
    ["a byte order mark and CRLF", `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`],
    ["UTF-16", Buffer.from(`\uFEFF${CLEAN}`, "utf16le")],
    ["Excel's sep line", `sep=;\n${CLEAN.replaceAll(",", ";")}`],
    ["titles and empty rows", `Scope matrix,,\nOwner,finance\n,,\n${CLEAN}\n,,\n`],
    ["empty rows to the sheet's end", CLEAN + ",,\r\n".repeat(1_048_000)],
    ["the actors last", CLEAN.replace(/^(\w+),(.+)$/gm, "$2,$1")],
    ["a team before each actor", `team,${CLEAN.replace(/\n(?=.)/g, "\nfront,")}`],
    ["an empty corner", CLEAN.replace("actor", "")],
    ["empty columns", CLEAN.replace(/^(.+)$/gm, ",$1,,")],
    ["padding and quotes", CLEAN.replace(/[^,\n]+/g, ' "$&" ')],
    ["a column of notes", CLEAN.replace("refunds", "refunds,Notes").replace("deny", "deny,OK")],
  ])("is the same with %s", async (_, text) => {
    expect(await read("m.csv", text)).toEqual(await read("m.csv", CLEAN));
  });

  it.each([
    "support: { orders: allow, refunds: { approval: finance } }\nsales: { Orders: yes, refunds: no }",
    'actors:\n- { actor: support, orders: true, refunds: "approval: finance" }\n- { actor: sales, orders: allow, refunds: deny }',
  ])("is the same as YAML", async (text) => {
    expect(await read("m.yaml", text)).toEqual(await read("m.csv", CLEAN));
  });

  it("is the same in a workbook, behind a cover sheet", async () => {
    const rows = CLEAN.trim().split("\n");
    const workbook = await writeWorkbook([
      { sheet: "Cover", data: [["Scope matrix", "draft"]] },
      { sheet: "Matrix", data: [["Title"], [], ...rows.map((row) => row.split(","))] },
    ]).toBuffer();
    expect(await read("m.xlsx", workbook)).toEqual(await read("m.csv", CLEAN));
    await expect(read("m.xlsx", workbook, "Matrx")).rejects.toThrow('no sheet named "Matrx"');
  });

  it("refuses a workbook that unpacks past the limit, or is none", async () => {
    const header = Buffer.concat([Buffer.from("PK\x03\x04"), Buffer.alloc(26)]);
    const packed = (data) => Buffer.concat([header, deflateRawSync(data)]);
    expect(await problem("m.xlsx", packed(Buffer.alloc(40e6)))).toMatch(/unpacks past the limit/);
    const sparse = '<sheetData><c r="XFD1048576"/></sheetData>';
    expect(await problem("m.xlsx", packed(sparse))).toMatch(/spans more than/);
    expect(await problem("m.xlsx", CLEAN)).toMatch(/Not a readable XLSX/);
  });

  it("folds actors whose rows say the same in other words", async () => {
    const table = await read(
      "m.csv",
      `${CLEAN}night,Yes,Needs approval: Finance\nother,ok,approval: legal`,
    );
    expect(table.rows).toEqual([
      { actor: "support", folded: ["night"] },
      { actor: "sales", folded: [] },
      { actor: "other", folded: [] },
    ]);
    expect(table.cells).toHaveLength(6);
  });

  it.each([
    [CLEAN.replace("deny", ""), /m\.csv:3:3 .*row "sales", column "refunds" is empty/],
    [CLEAN.replace(",deny", ""), /row "sales", column "refunds" is empty/],
    [CLEAN.replace("allow,approval: finance", "maybe,ask"), /:2:2 .*"support", column "orders"/],
    [`${CLEAN}\nReviewed in May,,`, /:5:2 .*"Reviewed in May".*\n.*a footnote/],
    [CLEAN.replace("refunds", "Notes").replace("deny", ""), /"sales", column "Notes" is empty/],
    [`${CLEAN}Support,deny,deny`, /:4:1 .*row "Support" appears twice/],
    [CLEAN.replace("refunds", ""), /:1:3 .*column has no name/],
    [CLEAN.replace(/^.*\n/, ""), /no header/],
    ["", /no table here/],
    [`${CLEAN}"open,allow`, /m\.csv:4 .*Not valid CSV/],
  ])("names what is wrong with %j", async (text, message) => {
    expect(await problem("m.csv", text)).toMatch(message);
  });

  it("refuses too many lines or fields before parsing them", async () => {
    expect(await problem("m.csv", "\n".repeat(3e5) + CLEAN)).toMatch(/limit of 110,000 lines/);
    expect(await problem("m.csv", "a,".repeat(2e6))).toMatch(/limit of 1,000,000 separators/);
  });

  it("names a cell that a YAML row lacks", async () => {
    const text = "a: { orders: allow, refunds: deny }\nb: { orders: allow }";
    expect(await problem("m.yaml", text)).toMatch(/m\.yaml:2.*row "b", column "refunds" is empty/);
  });

  it("is read or refused, whatever the text", () => {
    const piece = fc.constantFrom(
      ...',;\t\n"(): '.split(""),
      "allow",
      "deny",
      "approval",
      "if",
      "a",
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 60, size: "max" }), (pieces) => {
        try {
          const table = buildTable(csvTable(pieces.join(""), "m.csv"), "m.csv");
          expect(table.cells.length).toBe(table.rows.length * table.families.length);
        } catch (error) {
          expect(error).toBeInstanceOf(MustdenyError);
        }
      }),
    );
  });
});
