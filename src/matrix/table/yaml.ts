import { z } from "zod";
import { isRecord } from "../../core/collections.ts";
import type { KeyPath, Source } from "../../project/source.ts";
import { validate } from "../../project/validate.ts";
import type { RawTable } from "./grid.ts";
import { nameKey } from "./sides.ts";

const row = z.record(z.string(), z.unknown());
export const tableFile = z
  .union([
    z.record(z.string(), row).describe("Each actor, with its verdict on each resource family."),
    z.array(z.looseObject({ actor: z.string() })).describe("Rows, each naming its `actor`."),
  ])
  .describe("A scope matrix.");

/** `approval: finance` without quotes is a mapping to YAML, and a list holds a cell's sides. */
export function cellText(value: unknown): string {
  if (Array.isArray(value)) return value.map(cellText).join("; ");
  if (!isRecord(value)) return String(value ?? "");
  return Object.entries(value)
    .map(([key, inner]) => `${key}: ${cellText(inner)}`)
    .join("; ");
}

/** Reads `actor: { family: verdict }`, or a list of rows, alone or under `actors`. */
export function yamlTable(source: Source): RawTable {
  const { data } = source;
  const wrapped = isRecord(data) && Object.keys(data).join() === "actors";
  const root: KeyPath = wrapped ? ["actors"] : [];
  const part = { data: wrapped ? data.actors : data, path: root };
  const table = validate(tableFile, source, { part });
  const rows = Array.isArray(table)
    ? table.map(({ actor, ...cells }, index) => ({ actor, cells, path: [...root, index] }))
    : Object.entries(table).map(([actor, cells]) => ({ actor, cells, path: [...root, actor] }));

  const families = new Map<string, RawTable["families"][number]>();
  for (const { cells, path } of rows) {
    for (const name of Object.keys(cells).filter((key) => !families.has(nameKey(key)))) {
      families.set(nameKey(name), { name, location: () => source.locate([...path, name]) });
    }
  }
  return {
    families: [...families.values()],
    rows: rows.map(({ actor, cells, path }) => {
      const names = new Map(Object.keys(cells).map((name) => [nameKey(name), name]));
      return {
        actor,
        location: () => source.locate(path),
        // Lazy, so that the size is checked before actors are multiplied by families.
        get cells() {
          return [...families.keys()].map((key) => {
            const name = names.get(key) ?? key;
            const text = names.has(key) ? cellText(cells[name]) : "";
            return { text, location: () => source.locate([...path, name]) };
          });
        },
      };
    }),
  };
}
