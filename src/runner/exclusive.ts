import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { MustdenyError } from "../core/errors.ts";
import type { KindName } from "../core/run.ts";
import type { Lock } from "../history/database.ts";
import type { Store } from "../history/store.ts";
import type { RunContext } from "../project/kind.ts";
import type { Project } from "../project/project.ts";

const RETRY_MS = 200;
const MAX_WAIT_MINUTES = 30;

/**
 * What a run of this kind must have to itself. It is named after the system under test and not
 * the environment, since two environments that inherit one `url` also share its probe accounts.
 */
function systemName(store: Store, project: Project, kind: KindName): string {
  const { url, system } = project.has(kind) ? project.section(kind, z.looseObject({})) : {};
  return JSON.stringify([store.project, kind, url ?? system]);
}

/** Waits for the run that has the environment, in this process or any other, to end. */
export async function lockEnvironment(store: Store, kind: KindName, context: RunContext) {
  const name = `environment ${systemName(store, context.project, kind)}`;
  const deadline = Date.now() + MAX_WAIT_MINUTES * 60_000;
  let lock: Lock | undefined = await store.db.tryLock(name);
  while (!lock && !context.signal.aborted) {
    if (Date.now() > deadline) {
      const message = `Another ${kind} run has held this environment for ${MAX_WAIT_MINUTES} minutes.`;
      throw new MustdenyError("busy", message, { hint: "Let it end, or cancel it." });
    }
    context.progress({ phase: "waiting for another run", done: 0 });
    await sleep(RETRY_MS);
    lock = await store.db.tryLock(name);
  }
  return lock;
}
