import type { ReactNode } from "react";
import type { Gap, Run } from "../../src/core/run.ts";
import type { Fact } from "../parts/text.tsx";

export type ResultOf<R extends Run> = R["results"][number];

/** A run, and the results and gaps that the reader's filter leaves of it. */
export interface Shown<R extends Run> {
  run: R;
  results: ResultOf<R>[];
  gaps: Gap[];
}

/** What a kind adds to the view of a run. */
export interface KindView<R extends Run = Run> {
  /** What `coverage` counts, in the singular. */
  unit(run: Pick<R, "mode">): string;
  /** What was run on what. A run that could not start has no details. */
  facts(details: Partial<R["details"]>): Fact[];
  /** What a result goes by, and then its other name. By default, its target and its probe. */
  names?(result: ResultOf<R>, run: R): [string, string];
  /** Drawn above the findings. */
  Before?(props: Shown<R>): ReactNode;
  /** Drawn below the findings. */
  After?(props: Shown<R>): ReactNode;
  /** Drawn in an opened result. */
  Evidence(props: { run: R; result: ResultOf<R> }): ReactNode;
  /** A word or two beside a finding. */
  tags?(result: ResultOf<R>): (string | false | undefined)[];
}
