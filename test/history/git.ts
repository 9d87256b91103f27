import { execFileSync } from "node:child_process";

export const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@t", ...args], {
    cwd,
    stdio: "pipe",
  }).toString();

export const commit = (cwd) => git(cwd, "add", ".") + git(cwd, "commit", "-m", "change");
