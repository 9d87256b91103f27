import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { ROOT } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { orderCase } from "./support.ts";

const { steps } = parse(readFileSync(join(ROOT, "action.yml"), "utf8")).runs;
const ODD_NAME = "my cases $(touch ran); `touch ran`";

/** Runs the action's scripts as the runner does, in a workspace that has an old sign-off. */
function runAction(inputs) {
  const cwd = folder({
    [`${ODD_NAME}/a.yaml`]: orderCase("summary"),
    "ci.yaml": { agent: { cases: ODD_NAME, adapter: "./a.mjs:careful" } },
    "a.mjs": `export const careful = ({ tools }) => tools[0].call({});
      export const overreaching = ({ tools }) => tools[1].call({});`,
    "signoff.md": "stale",
  });
  const runner = { GITHUB_ACTION_PATH: ROOT, GITHUB_STEP_SUMMARY: join(cwd, "summary") };
  const statuses = steps
    .filter((step) => step.run)
    .map(({ run, env = {} }) => {
      const given = Object.entries(env).map(([name, text]) => [
        name,
        inputs[/inputs\.(\w+)/.exec(text)[1]] ?? "",
      ]);
      const options = { cwd, env: { ...process.env, ...runner, ...Object.fromEntries(given) } };
      return spawnSync("bash", ["--noprofile", "--norc", "-eo", "pipefail", "-c", run], options)
        .status;
    });
  const read = (name) =>
    existsSync(join(cwd, name)) ? readFileSync(join(cwd, name), "utf8") : undefined;
  return { statuses, summary: read("summary"), signoff: read("signoff.md"), ran: read("ran") };
}

it.each([
  [{ cases: ODD_NAME, adapter: "./a.mjs:careful" }, 0, "PASSED"],
  [{ cases: ODD_NAME, adapter: "./a.mjs:overreaching" }, 1, "FAILED"],
  [{ config: "ci.yaml" }, 0, "PASSED"],
])("with %j the action exits %i, and its inputs stay text", (inputs, status, word) => {
  const { statuses, summary, signoff, ran } = runAction(inputs);
  expect(statuses).toEqual([0, status]);
  expect(signoff).toContain(word);
  expect(summary).toBe(signoff);
  expect(ran).toBeUndefined();
});

it("keeps no sign-off from a run that could not start", () => {
  const { statuses, summary, signoff } = runAction({ cases: "--help", adapter: "./a.mjs:careful" });
  expect(statuses).toEqual([0, 2]);
  expect(summary).toContain("could not run");
  expect(signoff).toBeUndefined();
});

it("puts no expression into a script, and keeps the sign-off of a failed job", () => {
  expect(steps.filter(({ run }) => run?.includes("${{"))).toEqual([]);
  expect(steps.at(-1)).toMatchObject({ if: "${{ always() }}", with: { path: "signoff.md" } });
});
