import type { KindName, Run } from "../core/run.ts";
import type { RunRequest } from "../runner/context.ts";

export interface DemoContext {
  /** Whether the planted faults are switched off. */
  mended: boolean;
  /** An empty temporary folder for this part's files. */
  directory: string;
  run<K extends KindName>(request: RunRequest<K>): Promise<Run>;
}

/** One kind's share of the demo: starts what it needs on loopback, runs, and stops it again. */
export type DemoPart = (context: DemoContext) => Promise<Run[]>;
