import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Starts a built bin. `finished` resolves to its exit code and output. */
export function startCli(args, { cwd, env = {}, bin = "mustdeny", node = [] } = {}) {
  const child = spawn(process.execPath, [...node, `${ROOT}dist/cli/${bin}.js`, ...args], {
    cwd,
    env: { ...process.env, NO_COLOR: "1", ...env },
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  const finished = new Promise((resolve) => {
    child.on("close", (code) =>
      resolve({ code, ...output, json: () => JSON.parse(output.stdout) }),
    );
  });
  return { child, output, finished };
}

/** Runs a built bin to its end: `{ code, stdout, stderr, json() }`. */
export function cli(args, options) {
  return startCli(args, options).finished;
}
