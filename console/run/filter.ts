import type { Gap, Result, Verdict } from "../../src/core/run.ts";

export interface Filter {
  text: string;
  verdict: Verdict | "gap" | "";
  probe: string;
}

export const NO_FILTER: Filter = { text: "", verdict: "", probe: "" };

export function narrows({ text, verdict, probe }: Filter): boolean {
  return Boolean(text.trim() || verdict || probe);
}

/** What a filter leaves. Every word of its text must occur, in any order and any letter case. */
export function applyFilter(filter: Filter, results: Result[], gaps: Gap[]) {
  if (!narrows(filter)) return { results, gaps };
  const words = filter.text.toLowerCase().split(/\s+/);
  const keeps = (verdict: Filter["verdict"], probe: string, ...texts: (string | undefined)[]) => {
    if (filter.verdict && filter.verdict !== verdict) return false;
    if (filter.probe && filter.probe !== probe) return false;
    const all = [probe, ...texts].join(" ").toLowerCase();
    return words.every((word) => all.includes(word));
  };
  return {
    results: results.filter((r) => keeps(r.verdict, r.probe, r.target, r.class, r.actual)),
    gaps: gaps.filter((gap) => keeps("gap", gap.probe ?? "", gap.target, gap.reason)),
  };
}
