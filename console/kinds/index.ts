import type { KindName, Run } from "../../src/core/run.ts";
import type { KindView } from "./view.ts";

const plain = (unit: string): KindView => ({ unit: () => unit, Evidence: () => null });

const VIEWS: Record<KindName, KindView> = {
  guards: plain("operation"),
  agent: plain("tool"),
  policy: plain("rule"),
  matrix: plain("cell"),
};

export function viewOf({ kind }: Pick<Run, "kind">): KindView {
  return VIEWS[kind];
}
