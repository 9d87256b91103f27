import type { KindView } from "../view.ts";
import { ProbeGrid } from "./probe-grid.tsx";

export const guards: KindView = {
  unit: () => "operation",
  facts: () => [],
  After: ProbeGrid,
  Evidence: () => null,
};
