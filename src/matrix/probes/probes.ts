import { isRecord } from "../../core/collections.ts";
import { type Location, MustdenyError, throwAll } from "../../core/errors.ts";
import type { MatrixCell, MatrixTable, ProbeEvidence, Side } from "../../core/evidence/matrix.ts";
import { suggest } from "../../core/words.ts";
import type { KeyPath, Source } from "../../project/source.ts";
import { validate } from "../../project/validate.ts";
import { formatVerdict, nameKey, parseVerdict } from "../table/sides.ts";
import { type CellSide, indexTable, targetOf } from "../table/table.ts";
import { cellText } from "../table/yaml.ts";
import { draftProbe, finishedProbe } from "./schema.ts";

const MAX_PROBLEMS = 10;

type Written = ReturnType<typeof finishedProbe.parse>;

/** A finished probe, placed in the table. */
export interface Probe extends Omit<Written, "cell" | "draft"> {
  cell: ProbeEvidence["cell"];
  target: string;
  location: Location;
}

export interface ProbeSet {
  probes: Probe[];
  /** The id of the draft for each side that has one. */
  drafts: Map<CellSide, string>;
  /** Drafts that no longer fit the table. */
  stale: string[];
  ids: Set<string>;
}

function agrees(side: Side, expected: Side | undefined): boolean {
  if (side.access !== expected?.access) return false;
  return !side.approver || nameKey(side.approver) === nameKey(expected.approver ?? "");
}

/** The side that a probe means: the one that it names, or else the only one with its verdict. */
function sideOf({ sides }: MatrixCell, when?: string, expected?: Side): CellSide | undefined {
  const meant =
    when === undefined
      ? sides.filter((side) => sides.length === 1 || agrees(side, expected))
      : sides.filter((side) => nameKey(side.when ?? "") === nameKey(when));
  return meant.length === 1 ? meant[0] : undefined;
}

function entriesOf(source: Source): { data: unknown; path: KeyPath }[] {
  const wrapped = isRecord(source.data) && "probes" in source.data;
  const list: unknown = wrapped && isRecord(source.data) ? (source.data.probes ?? []) : source.data;
  const root = wrapped ? ["probes"] : [];
  if (!Array.isArray(list)) return [{ data: list, path: root }];
  return list.map((data, index) => ({ data, path: [...root, index] }));
}

/** Checks each probe against its cell, and lists it on that cell's side in `table`. */
export function placeProbes(sources: Source[], table: MatrixTable): ProbeSet {
  const index = indexTable(table);
  const set: ProbeSet = { probes: [], drafts: new Map(), stale: [], ids: new Set() };

  function place(source: Source, part: { data: unknown; path: KeyPath }): void {
    const isDraft = isRecord(part.data) && part.data.draft === true;
    const entry = isDraft
      ? validate(draftProbe, source, { part })
      : validate(finishedProbe, source, { part });
    const { id, cell: named } = entry;
    const problem = (key: string, text: string, hint?: string) =>
      new MustdenyError("input", `Probe "${id}" ${text}.`, {
        location: source.locate([...part.path, key]),
        hint,
      });
    if (set.ids.has(id)) throw problem("id", "has the id of an earlier probe");
    set.ids.add(id);

    const actor = index.actor(named.actor);
    const cell = index.cell(named.actor, named.family);
    if (entry.draft) {
      const expected = parseVerdict(cellText(entry.expect));
      const side = cell && sideOf(cell, named.when, expected);
      if (side) set.drafts.set(side, id);
      if (!side || (expected && !agrees(side, expected))) set.stale.push(id);
      return;
    }
    if (actor === undefined) {
      const text = `names the actor "${named.actor}", which the table lacks`;
      throw problem("cell", text, suggest(named.actor, table.actors));
    }
    if (!cell) {
      const text = `names the family "${named.family}", which the table lacks`;
      throw problem("cell", text, suggest(named.family, table.families));
    }
    const side = sideOf(cell, named.when, entry.expect);
    if (!side && (named.when || cell.sides.some((each) => agrees(each, entry.expect)))) {
      const conditions = cell.sides.flatMap(({ when }) => when ?? []);
      const hint = suggest(named.when ?? "", conditions) ?? "The cell is not split: remove `when`.";
      throw problem("cell", "must name a side of its cell in cell.when", hint);
    }
    if (!side || !agrees(side, entry.expect)) {
      const says = (side ? [side] : cell.sides).map((each) => `"${formatVerdict(each)}"`);
      const target = targetOf(actor, cell.family, side ?? entry.expect);
      const text = `expects "${formatVerdict(entry.expect)}", but its cell ${target} says ${says.join(" or ")}`;
      throw problem("expect", text, "Change the probe or the table, so that they agree.");
    }
    side.probes.push(id);
    const { draft: _, ...parts } = entry;
    set.probes.push({
      ...parts,
      cell: { actor, row: cell.actor, family: cell.family, when: side.when },
      target: targetOf(actor, cell.family, side),
      location: source.locate(part.path),
    });
  }

  const problems: MustdenyError[] = [];
  for (const source of sources) {
    for (const part of entriesOf(source)) {
      try {
        if (problems.length < MAX_PROBLEMS) place(source, part);
      } catch (error) {
        if (!(error instanceof MustdenyError)) throw error;
        problems.push(error);
      }
    }
  }
  throwAll(problems);
  return set;
}
