import type { KindName, Run } from "../../src/core/run.ts";
import { agent } from "./agent/view.tsx";
import { guards } from "./guards/view.tsx";
import { matrix } from "./matrix/view.tsx";
import { policy } from "./policy/view.tsx";
import type { KindView } from "./view.ts";

const VIEWS: Record<KindName, KindView> = { guards, agent, policy, matrix };

export function viewOf({ kind }: Pick<Run, "kind">): KindView {
  return VIEWS[kind];
}
