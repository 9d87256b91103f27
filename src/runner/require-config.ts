import { MustdenyError } from "../core/errors.ts";
import { DEFAULT_CONFIG, loadProject, type Project } from "../project/project.ts";

/** For what no flags can stand in for: running every kind, serving, making keys. */
export function requireConfig(
  config: string | undefined,
  env?: string,
): Project & { file: string } {
  const project = loadProject({ config, env });
  if (project.file) return { ...project, file: project.file };
  throw new MustdenyError("usage", `There is no ${DEFAULT_CONFIG} in this folder.`, {
    hint: "Name one with --config, or write one with `mustdeny init`.",
  });
}
