import type { Progress } from "../core/progress.ts";
import type { KindName } from "../core/run.ts";
import type { PlanContext } from "../project/kind.ts";
import { matcher } from "../project/patterns.ts";
import { loadProject, type ProjectOptions } from "../project/project.ts";
import { createSecrets } from "../project/secrets.ts";
import type { KindOptions } from "./kinds.ts";

/** What to run or plan. The fields mirror the CLI's flags. */
export interface RunRequest<K extends KindName = KindName> extends ProjectOptions {
  kind: K;
  options?: KindOptions[K];
  /** Patterns for probes, targets or ids, in which `*` stands for any text. */
  only?: string[];
  /** A Run's JSON file, or the id of a stored run. */
  baseline?: string;
  /** Aborting ends the run early; it still cleans up and resolves, as `interrupted`. */
  signal?: AbortSignal;
  onProgress?(event: Progress): void;
}

export function planContext(request: RunRequest): PlanContext {
  const project = loadProject(request);
  const narrowed = Boolean(request.only?.length);
  const matches = matcher(request.only ?? []);
  return {
    project,
    secrets: createSecrets(project.directory, project.references),
    narrowed,
    selects: (...names) => !narrowed || names.some(matches),
    signal: request.signal ?? new AbortController().signal,
  };
}
