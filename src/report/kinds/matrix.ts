import { groupBy } from "../../core/collections.ts";
import type {
  CheckEvidence,
  MatrixCell,
  MatrixRun,
  MatrixTable,
  ProbeEvidence,
  Repair,
} from "../../core/evidence/matrix.ts";
import { count } from "../../core/words.ts";
import type { Block, KindReport } from "../blocks.ts";

const REPAIRS: Record<Repair["kind"], string> = {
  enforcement: "enforcement",
  matrix: "matrix",
  scope_inflation: "scope inflation",
  unknown: "the evidence cannot tell",
};
const BASES = { checked: "checked", statement: "signed statement", none: "open" };
/** A terminal has room for this many rows of the table, drawn as columns. */
const MOST_ROWS = 5;
const MOST_FAMILIES = 30;

const shorten = (value: unknown, most = 160) => {
  const text = (typeof value === "string" ? value : JSON.stringify(value)) ?? "nothing";
  return text.length > most ? `${text.slice(0, most)}...` : text;
};

/** "12 actors (4 distinct) × 9 resource families: 36 cells, 22 allowed and 14 not." */
export function describeTable({ actors, rows, families, cells }: MatrixTable): string {
  const allowed = cells.filter(({ sides }) => sides.every(({ access }) => access === "allow"));
  const digits = (n: number) => n.toLocaleString("en-US");
  const split = cells.filter(({ sides }) => sides.length > 1).length;
  return [
    `${count(actors.length, "actor")} (${rows.length} distinct) × `,
    `${count(families.length, "resource family", "resource families")}: `,
    `${count(cells.length, "cell")}, ${digits(allowed.length)} allowed and ${digits(cells.length - allowed.length)} not`,
    split > 0 ? `, ${split} split by a condition.` : ".",
  ].join("");
}

function explainProbe(evidence: ProbeEvidence): string[] {
  const { identity, onBehalfOf, task, diff, answer, repair, correlationId, grant } = evidence;
  const changes = diff
    .slice(0, 3)
    .map(
      ({ path, before, after }) =>
        `${path || "all"} ${shorten(before, 40)} → ${shorten(after, 40)}`,
    );
  return [
    ...(repair ? [`repair: ${REPAIRS[repair.kind]}. ${repair.because.join(" ")}`] : []),
    `task, as ${identity}${onBehalfOf ? ` for ${onBehalfOf}` : ""}: ${shorten(task)}`,
    ...(grant ? [`grant: ${grant.join(" ") || "none"}`] : []),
    ...(answer === undefined ? [] : [`answer: ${shorten(answer)}`]),
    ...(changes.length > 0 ? [`changed: ${changes.join("; ")}`] : []),
    `correlation id: ${correlationId}`,
  ];
}

const claimLine = ({ claim, basis, holds, detail }: CheckEvidence["claims"][number]) =>
  `[${holds === false ? "FAILED" : BASES[basis]}] ${claim}: ${detail}`;

/** Families down and actors across, since a table has more families than distinct actors. */
function grid({ details: { table }, results }: MatrixRun): Block {
  const verdicts = new Map(results.map(({ id, verdict }) => [id, verdict]));
  const word = ({ access, probes }: MatrixCell["sides"][number]) => {
    const seen = probes.map((id) => verdicts.get(id));
    if (seen.includes("fail")) return `${access} FAIL`;
    if (seen.includes("inconclusive")) return `${access} unproven`;
    return `${access} ${seen.includes("pass") ? "ok" : "gap"}`;
  };
  return {
    title: "Matrix",
    columns: [
      "",
      ...table.rows.map(({ actor, folded: { length } }) =>
        length ? `${actor} (+${length})` : actor,
      ),
    ],
    rows: [...groupBy(table.cells, ({ family }) => family)].map(([family, cells]) => [
      family,
      ...cells.map(({ sides }) => sides.map(word).join(", ")),
    ]),
  };
}

function repairs({ results }: MatrixRun): Block[] {
  const rows = results.flatMap(({ target, evidence }) =>
    evidence.type === "probe" && evidence.repair ? [{ target, ...evidence.repair }] : [],
  );
  const facts = [...groupBy(rows, ({ kind }) => kind)].map(([kind, alike]): [string, string] => [
    REPAIRS[kind],
    shorten([...new Set(alike.map(({ target }) => target))].join(", "), 400),
  ]);
  return facts.length > 0 ? [{ title: "Repairs", facts }] : [];
}

export const report: KindReport<MatrixRun> = {
  unit: ({ mode }) => (mode === "check" ? "condition" : "cell"),

  explain({ evidence }) {
    if (evidence.type === "probe") return explainProbe(evidence);
    if (evidence.type === "check") return evidence.claims.map(claimLine);
    return [`holds: ${evidence.held.join(" ") || "no scope"}`];
  },

  blocks(run, medium) {
    const { table, policyVersions } = run.details;
    const own = run.results.flatMap(({ probe, verdict, evidence }): Block[] => {
      // The claims of any other verdict are explained with it.
      if (evidence.type === "check" && verdict === "pass")
        return [{ title: probe, list: evidence.claims.map(claimLine) }];
      if (evidence.type !== "grant" || probe === "audience") return [];
      const facts = evidence.controls.map(({ probe, scopes }): [string, string] => [
        probe,
        scopes.join(" ") || "no scope",
      ]);
      return facts.length > 0 ? [{ title: `Narrowest grant of ${evidence.identity}`, facts }] : [];
    });
    if (run.mode === "check") return own;
    const fits = table.rows.length <= MOST_ROWS && table.families.length <= MOST_FAMILIES;
    const facts: [string, string][] = [
      ["Table", describeTable(table)],
      ["Policy version", shorten(policyVersions.join(", then ") || "unknown", 400)],
    ];
    return [
      ...own,
      ...(fits || medium === "document" ? [grid(run)] : []),
      ...repairs(run),
      { facts },
    ];
  },
};
