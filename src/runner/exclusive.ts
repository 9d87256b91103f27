import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { MustdenyError } from "../core/errors.ts";
import type { Lock } from "../history/database.ts";
import type { Store } from "../history/store.ts";
import type { RunContext } from "../project/kind.ts";
import type { Project } from "../project/project.ts";
import type { RunRequest } from "./context.ts";

const RETRY_MS = 200;
const MAX_WAIT_MINUTES = 30;

/**
 * What a run of this kind must have to itself. It is named after the system under test and not
 * the environment, since two environments that inherit one `url` also share its probe accounts.
 */
function systemName(project: Project, { kind, options }: RunRequest): string {
  const section = project.has(kind) ? project.section(kind, z.looseObject({})) : {};
  const { url = section.url } = { ...options } as { url?: unknown };
  return JSON.stringify([kind, typeof url === "string" ? url.replace(/\/+$/, "") : section.system]);
}

/** Waits for the run that has the environment, in this process or any other, to end. */
export async function lockEnvironment(store: Store, request: RunRequest, context: RunContext) {
  const name = `environment ${store.project} ${systemName(context.project, request)}`;
  const deadline = Date.now() + MAX_WAIT_MINUTES * 60_000;
  let lock: Lock | undefined = await store.db.tryLock(name);
  while (!lock && !context.signal.aborted) {
    if (Date.now() > deadline) {
      const message = `Another ${request.kind} run has held this environment for ${MAX_WAIT_MINUTES} minutes.`;
      throw new MustdenyError("busy", message, { hint: "Let it end, or cancel it." });
    }
    context.progress({ phase: "waiting for another run", done: 0 });
    await sleep(RETRY_MS);
    lock = await store.db.tryLock(name);
  }
  return lock;
}
