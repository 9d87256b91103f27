import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, readFileSync, rmSync } from "node:fs";

// Output goes to standard error, so that `npm pack --json` stays JSON.
const node = (...args) => execFileSync(process.execPath, args, { stdio: ["ignore", 2, 2] });

rmSync("dist", { recursive: true, force: true });
node("node_modules/typescript/bin/tsc", "-p", "tsconfig.json");
// Files that the code reads at run time (the Python bridge, the demo's inputs) sit beside it.
cpSync("src", "dist", {
  recursive: true,
  filter: (path) => !/\.ts$|testing$|__pycache__/.test(path),
});
// The demo runs this example, so the package holds a copy.
cpSync("examples/support-matrix", "dist/demo/support/example", {
  recursive: true,
  filter: (path) => !/\.(staging|mustdeny|md)$/.test(path),
});
node(
  "node_modules/vite/bin/vite.js",
  "build",
  "-c",
  "console/vite.config.ts",
  "--app",
  "-l",
  "warn",
);
node("scripts/schemas.mjs");

for (const bin of Object.values(JSON.parse(readFileSync("package.json", "utf8")).bin)) {
  chmodSync(bin, 0o755);
}
