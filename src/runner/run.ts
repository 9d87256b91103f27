import { randomUUID } from "node:crypto";
import { MustdenyError } from "../core/errors.ts";
import { type KindName, type Run, summarize } from "../core/run.ts";
import type { Secrets } from "../project/secrets.ts";
import { currentCommit } from "./commit.ts";
import { planContext, type RunRequest } from "./context.ts";
import { fileState } from "./file-state.ts";
import { type KindOptions, loadKind } from "./kinds.ts";

function scrubError(error: unknown, secrets: Secrets): unknown {
  if (!(error instanceof Error)) return error;
  error.message = secrets.scrub(error.message);
  error.stack = secrets.scrub(error.stack);
  if (error instanceof MustdenyError) for (const other of error.others) scrubError(other, secrets);
  return error;
}

/**
 * Runs one kind and returns its Run. Failed probes do not reject: look at `exitCode(run)`.
 * Bad config or input rejects with a MustdenyError, before anything is probed.
 *
 * @example
 * const result = await run({ kind: "guards", config: "mustdeny.yaml", env: "staging" });
 */
export async function run<K extends KindName>(request: RunRequest<K>): Promise<Run> {
  const kind = await loadKind(request.kind);
  const context = planContext(request);
  const { project, secrets } = context;
  const startedAt = new Date().toISOString();
  const commit = currentCommit(project.directory);
  const outcome = await kind
    .run(
      { ...context, state: fileState(project), progress: request.onProgress ?? (() => {}) },
      request.options ?? ({} as KindOptions[K]),
    )
    .catch((error) => Promise.reject(scrubError(error, secrets)));

  // The one place where a Run is scrubbed: nothing prints or stores it before this.
  const { status, results, ...rest } = secrets.scrub(outcome);
  return {
    format: 1,
    id: randomUUID(),
    kind: request.kind,
    status,
    project: project.name,
    environment: project.environment,
    commit: await commit,
    only: context.narrowed ? request.only : undefined,
    startedAt,
    finishedAt: new Date().toISOString(),
    summary: summarize(results),
    results,
    ...rest,
  };
}
