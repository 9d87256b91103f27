import type { KindName, Run } from "../core/run.ts";
import type { PolicyOptions } from "../policy/kind.ts";
import { loadProject } from "../project/project.ts";
import type { RunRequest } from "../runner/context.ts";
import { loadKind } from "../runner/kinds.ts";
import { makeRun } from "../runner/make-run.ts";
import { plan } from "../runner/plan.ts";
import { type Session, withSession } from "../runner/session.ts";
import { shareShards } from "./queue/shards.ts";
import type { ServerSettings } from "./settings.ts";

type Policy = typeof import("../policy/index.ts");
const policy = (): Promise<Policy> => import("../policy/index.ts");

interface RunTask {
  type: "run";
  id: string;
  kind: KindName;
  env?: string;
  /** Set where there may be other workers to share a replay with. */
  replay?: ServerSettings["replay"];
}

/** All that the server ever does with a user's files or code. It travels as JSON. */
export type Task =
  | RunTask
  | { type: "plan" | "recover"; kind: KindName; env?: string }
  | { type: "simulate"; env?: string; request: Parameters<Policy["simulate"]>[1] }
  | { type: "shard"; shard: unknown };

type Basis = Required<Pick<RunRequest, "config" | "signal" | "onProgress">>;

function sharing({ id, kind, replay }: RunTask, session: Session): PolicyOptions | undefined {
  if (kind !== "policy" || !replay) return undefined;
  return {
    distribute: {
      ...replay,
      async run(jobs, signal) {
        const { runShard } = await policy();
        return shareShards(await session.store(), id, jobs, (job) => runShard(job, signal), signal);
      },
    },
  };
}

function queuedRun(task: RunTask, basis: Basis): Promise<Run> {
  const request = { ...basis, kind: task.kind, env: task.env };
  return withSession(request, async (session) => ({
    ...(await makeRun({ ...request, options: sharing(task, session) }, session)),
    id: task.id,
  }));
}

export async function perform(task: Task, basis: Basis): Promise<unknown> {
  switch (task.type) {
    case "run":
      return queuedRun(task, basis);
    case "plan":
      return plan({ ...basis, kind: task.kind, env: task.env });
    case "recover": {
      const kind = await loadKind(task.kind);
      return withSession({ ...basis, kind: task.kind, env: task.env }, ({ inTurn }) =>
        inTurn(async (context) => kind.recover?.(context)),
      );
    }
    case "simulate":
      return (await policy()).simulate(loadProject({ ...basis, env: task.env }), task.request);
    case "shard":
      return (await policy()).runShard(
        task.shard as Parameters<Policy["runShard"]>[0],
        basis.signal,
      );
  }
}
