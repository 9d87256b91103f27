import type { KindName, Run } from "../../core/run.ts";
import type { KindReport } from "../blocks.ts";
import { report as agent } from "./agent.ts";
import { report as guards } from "./guards.ts";
import { report as matrix } from "./matrix.ts";
import { report as policy } from "./policy.ts";

const kindReports: Record<KindName, KindReport> = { guards, agent, policy, matrix };

/** A run that never started, or that another program wrote, has no details to tell of. */
export function reportOf({ kind, details }: Pick<Run, "kind" | "details">): KindReport {
  const report = kindReports[kind];
  return Object.keys(details).length > 0 ? report : { unit: report.unit, blocks: () => [] };
}
