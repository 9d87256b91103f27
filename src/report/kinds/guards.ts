import { groupBy } from "../../core/collections.ts";
import type { FixtureReport, GuardsRun } from "../../core/evidence/guards.ts";
import { summarize } from "../../core/run.ts";
import { count } from "../../core/words.ts";
import type { Block, KindReport } from "../blocks.ts";

function fixtureLine(fixtures: FixtureReport[]): string {
  const number = (test: (fixture: FixtureReport) => boolean | undefined) =>
    fixtures.filter(test).length;
  const counts = {
    created: number(({ origin }) => origin === "created"),
    kept: number(({ origin }) => origin === "kept"),
    missing: number(({ origin }) => origin === "missing"),
    "changed and restored": number(({ restored }) => restored),
    "not restored": number(({ restored }) => restored === false),
  };
  const told = Object.entries(counts).filter(([, n]) => n > 0);
  return told.map(([what, n]) => `${n} ${what}`).join(", ") || "none";
}

function probeTable({ results, details }: GuardsRun): Block {
  const byProbe = groupBy(results, ({ probe }) => probe);
  const rows = details.probes.map((probe) => {
    const { pass, fail, inconclusive } = summarize(byProbe.get(probe) ?? []);
    return [probe, `${pass}`, `${fail}`, `${inconclusive}`];
  });
  return { title: "Probes", columns: ["Probe", "Pass", "Fail", "Inconclusive"], rows };
}

export const report: KindReport<GuardsRun> = {
  unit: () => "operation",

  blocks(run, medium) {
    const { url, production, requests, fixtures, stopped } = run.details;
    const facts: [string, string][] = [
      ["Target", `${url}${production ? " (production)" : ""}, ${count(requests, "request")}`],
      ["Fixtures", fixtureLine(fixtures)],
    ];
    if (stopped) facts.push(["Stopped", stopped]);
    return medium === "terminal" ? [{ facts }] : [{ facts }, probeTable(run)];
  },

  explain({ evidence: { exposure } }) {
    if (!exposure) return [];
    return [
      exposure === "confirmed"
        ? "exposure: confirmed"
        : "exposure: status_only (nothing of B's was seen)",
    ];
  },
};
