import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** The commit that a folder is at, or nothing outside a git checkout. */
export async function currentCommit(directory: string): Promise<string | undefined> {
  const describe = ["describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"];
  return promisify(execFile)("git", describe, { cwd: directory }).then(
    ({ stdout }) => stdout.trim(),
    () => undefined,
  );
}
