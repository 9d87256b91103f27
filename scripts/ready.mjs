// Makes a fresh clone runnable: installs if nothing is installed, then builds.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

if (!existsSync("node_modules/.package-lock.json")) {
  execSync("npm ci --ignore-scripts --include=dev", { stdio: "inherit" });
}
await import("./build.mjs");
