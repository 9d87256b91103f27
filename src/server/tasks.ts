import type { KindName } from "../core/run.ts";
import type { ShardJob, SimulateOptions } from "../policy/index.ts";
import { loadProject } from "../project/project.ts";
import type { RunRequest } from "../runner/context.ts";
import { loadKind } from "../runner/kinds.ts";
import { makeRun } from "../runner/make-run.ts";
import { plan } from "../runner/plan.ts";
import { withSession } from "../runner/session.ts";

const policy = () => import("../policy/index.ts");

/** All that the server ever does with a user's files or code. It travels as JSON. */
export type Task =
  | { type: "run"; id: string; kind: KindName; env?: string }
  | { type: "plan" | "recover"; kind: KindName; env?: string }
  | { type: "simulate"; env?: string; request: SimulateOptions }
  | { type: "shard"; shard: unknown };

type Basis = Required<Pick<RunRequest, "config" | "signal" | "onProgress">>;

export async function perform(task: Task, basis: Basis): Promise<unknown> {
  if (task.type === "shard") return (await policy()).runShard(task.shard as ShardJob, basis.signal);
  if (task.type === "simulate") {
    return (await policy()).simulate(loadProject({ ...basis, env: task.env }), task.request);
  }
  const request = { ...basis, kind: task.kind, env: task.env };
  if (task.type === "plan") return plan(request);
  return withSession(request, async (session) => {
    if (task.type === "run") return { ...(await makeRun(request, session)), id: task.id };
    const kind = await loadKind(task.kind);
    return session.inTurn(async (context) => kind.recover?.(context));
  });
}
