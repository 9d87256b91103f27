import { MustdenyError } from "../core/errors.ts";
import { storedState } from "../history/state.ts";
import { type Store, withLazyStore } from "../history/store.ts";
import type { RunContext } from "../project/kind.ts";
import type { Secrets } from "../project/secrets.ts";
import { planContext, type RunRequest } from "./context.ts";
import { lockEnvironment } from "./exclusive.ts";
import { loadKind } from "./kinds.ts";

/** What one request works with. */
export interface Session {
  context: RunContext;
  /** Opens the store on its first call, so a run that needs none can end without one. */
  store(): Promise<Store>;
  /**
   * Calls `use` once the request has its environment to itself, if its kind needs that. Resolves
   * to nothing if the request is aborted while it waits.
   */
  inTurn<T>(use: (context: RunContext) => Promise<T>): Promise<T | undefined>;
}

function scrubError(error: unknown, secrets: Secrets): unknown {
  if (!(error instanceof Error)) return error;
  error.message = secrets.scrub(error.message);
  error.stack = secrets.scrub(error.stack);
  if (error instanceof MustdenyError) for (const other of error.others) scrubError(other, secrets);
  return error;
}

export async function withSession<T>(request: RunRequest, use: (session: Session) => Promise<T>) {
  const planning = planContext(request);
  return withLazyStore(planning.project, (store) => {
    const context: RunContext = {
      ...planning,
      state: storedState(store, planning.project.environment),
      progress: request.onProgress ?? (() => {}),
    };
    const inTurn: Session["inTurn"] = async (act) => {
      if (!(await loadKind(request.kind)).exclusive) return act(context);
      const lock = await lockEnvironment(await store(), request, context);
      if (!lock) return undefined;
      const signal = AbortSignal.any([context.signal, lock.lost]);
      return act({ ...context, signal }).finally(lock.release);
    };
    return use({ context, store, inTurn });
  }).catch((error) => Promise.reject(scrubError(error, planning.secrets)));
}
