import type { AgentOptions } from "../agent/kind.ts";
import type { KindName } from "../core/run.ts";
import type { GuardsOptions } from "../guards/kind.ts";
import type { MatrixOptions } from "../matrix/kind.ts";
import type { PolicyOptions } from "../policy/kind.ts";
import type { Kind } from "../project/kind.ts";

/** Each kind's own options: what its flags would say. */
export interface KindOptions {
  guards: GuardsOptions;
  agent: AgentOptions;
  policy: PolicyOptions;
  matrix: MatrixOptions;
}

const loaders: { [K in KindName]: () => Promise<{ kind: Kind<KindOptions[K]> }> } = {
  guards: () => import("../guards/kind.ts"),
  agent: () => import("../agent/kind.ts"),
  policy: () => import("../policy/kind.ts"),
  matrix: () => import("../matrix/kind.ts"),
};

export async function loadKind<K extends KindName>(name: K): Promise<Kind<KindOptions[K]>> {
  return (await loaders[name]()).kind;
}
