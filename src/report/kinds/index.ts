import type { KindName, Run } from "../../core/run.ts";
import type { KindReport } from "../blocks.ts";
import { report as agent } from "./agent.ts";
import { report as guards } from "./guards.ts";
import { report as matrix } from "./matrix.ts";
import { report as policy } from "./policy.ts";

export const kindReports: Record<KindName, KindReport> = { guards, agent, policy, matrix };

/** A run that never started has no details to tell of. */
export function kindBlocks(run: Run, medium: "terminal" | "document") {
  return Object.keys(run.details).length > 0 ? kindReports[run.kind].blocks(run, medium) : [];
}
