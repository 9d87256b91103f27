// Makes a fresh clone runnable: installs if the build tools are missing, then builds.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

if (!existsSync("node_modules/typescript")) {
  // During `npm install --global GIT_URL` these settings are inherited, and would turn this
  // install into a global one as well.
  const inherited = /^npm_config_(global|location|prefix|install_links|dry_run|json)$/i;
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([key]) => !inherited.test(key)),
  );
  execSync("npm ci --ignore-scripts --include=dev", { env, stdio: ["ignore", 2, 2] });
}
await import("./build.mjs");
