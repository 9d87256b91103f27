import { execSync } from "node:child_process";
import { chmodSync, cpSync, readFileSync, rmSync } from "node:fs";

const run = (command) => execSync(command, { stdio: "inherit" });

rmSync("dist", { recursive: true, force: true });
run("npx tsc -p tsconfig.json");
// Files that the code reads at run time (the Python bridge, the demo's inputs) sit beside it.
cpSync("src", "dist", {
  recursive: true,
  filter: (path) => !/\.ts$|testing$|__pycache__/.test(path),
});
run("npx vite build --config console/vite.config.ts --app --logLevel warn");

for (const bin of Object.values(JSON.parse(readFileSync("package.json", "utf8")).bin)) {
  chmodSync(bin, 0o755);
}
