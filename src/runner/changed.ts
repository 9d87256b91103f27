import { execFile } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { isAbsolute, join, relative } from "node:path";
import { promisify } from "node:util";
import picomatch from "picomatch";
import { z } from "zod";
import { MustdenyError } from "../core/errors.ts";
import type { KindName } from "../core/run.ts";
import { systemReason } from "../project/files.ts";
import type { Project } from "../project/project.ts";
import { oneOrMany } from "../project/values.ts";
import { loadKind } from "./kinds.ts";

const paths = oneOrMany(z.string().min(1))
  .optional()
  .describe("Files, folders or globs whose change makes `run --changed-since` run this kind.");
export const watchSection = z.strictObject({
  guards: paths,
  agent: paths,
  policy: paths,
  matrix: paths,
});

/** The absolute path of each file that differs, committed or not, since this work left `ref`. */
async function changedFiles(directory: string, ref: string): Promise<string[]> {
  const git = (cwd: string, ...args: string[]) =>
    promisify(execFile)("git", args, { cwd, maxBuffer: Number.POSITIVE_INFINITY }).then(
      ({ stdout }) => stdout.replace(/\n$/, ""),
      (cause) => {
        const reason = cause.stderr?.trim().replace(/^fatal: |\.$/g, "") || systemReason(cause);
        throw new MustdenyError("usage", `git cannot tell what changed since ${ref}: ${reason}.`, {
          hint: "Name a branch, tag or commit that this checkout has. In CI, fetch it first.",
        });
      },
    );
  const root = await git(directory, "rev-parse", "--show-toplevel");
  const commit = await git(root, "rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`);
  // A shallow clone may lack the common ancestor. The plain difference runs no fewer kinds.
  const base = await git(root, "merge-base", commit, "HEAD").catch(() => commit);
  const lists = [
    await git(root, "diff", "--name-only", "--no-renames", "-z", base, "--"),
    await git(root, "ls-files", "--others", "--exclude-standard", "-z"),
  ];
  return lists.flatMap((list) => list.split("\0").filter(Boolean)).map((name) => join(root, name));
}

function contains(parent: string, path: string): boolean {
  const below = relative(parent, path);
  return below.split(/[\\/]/)[0] !== ".." && !isAbsolute(below);
}

/** Those of `kinds` whose config, inputs or watched paths changed since a git ref. */
export async function changedKinds(project: Project, kinds: KindName[], ref: string) {
  const watched = project.has("watch") ? project.section("watch", watchSection) : {};
  const files = await changedFiles(project.directory, ref);
  // git speaks of real paths, and the config of paths that may pass through links.
  const home = realpathSync(project.directory);
  const spellings = (path: string) => [
    join(home, relative(project.directory, path)),
    ...(existsSync(path) ? [realpathSync(path)] : []),
  ];

  const changed: KindName[] = [];
  for (const kind of kinds) {
    const patterns = watched[kind] ?? [];
    const inputs = [project.file ?? [], (await loadKind(kind)).inputs(project)].flat();
    const roots = [...inputs, ...patterns.map(project.resolve)].flatMap(spellings);
    const matches = picomatch(patterns, { dot: true });
    // A changed submodule is listed as its folder, which may hold an input.
    const touches = (file: string) =>
      roots.some((root) => contains(root, file) || contains(file, root)) ||
      matches(relative(home, file).replaceAll("\\", "/"));
    if (files.some(touches)) changed.push(kind);
  }
  return changed;
}
