import type { KindName, Plan } from "../core/run.ts";
import { planContext, type RunRequest } from "./context.ts";
import { type KindOptions, loadKind } from "./kinds.ts";

/** Says what a run would probe, and what it would not. Sends no probe. */
export async function plan<K extends KindName>(request: RunRequest<K>): Promise<Plan> {
  const kind = await loadKind(request.kind);
  const context = planContext(request);
  return context.secrets.scrub(await kind.plan(context, request.options ?? ({} as KindOptions[K])));
}
