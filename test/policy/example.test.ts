import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { exitCode } from "../../dist/core/exit-code.js";
import { demo } from "../../dist/demo/policy.js";
import { run } from "../../dist/runner/run.js";
import { cli, ROOT } from "../support/cli.ts";
import { folder } from "../support/folders.ts";

test("the example's commands exit as its README says", async () => {
  const cwd = folder();
  cpSync(join(ROOT, "examples/deployment-policy"), cwd, { recursive: true });
  const commands = readFileSync(join(cwd, "README.md"), "utf8").match(/(?<=^mustdeny ).*/gm);
  const outputs = [];
  for (const command of commands)
    outputs.push(await cli([...command.split(" "), "--json"], { cwd }));
  expect(outputs.map(({ code }) => code)).toEqual([3, 0, 0, 0, 3]);
  const [blind, , tested, simulated] = outputs.map(({ json }) => json());
  expect(blind.details).toMatchObject({
    events: 12,
    unchanged: 12,
    blindSpots: [
      {
        policy: "production-needs-release-manager",
        witness: { context: { env: "production" }, expect: "deny" },
      },
    ],
  });
  expect(tested.summary.pass).toBe(6);
  expect(simulated).toMatchObject({ decision: "deny", active: { decision: "allow" } });
});

test("the demo shows a blind spot and both directions of change, and passes once mended", async () => {
  const [blind, changed] = await demo({ mended: false, directory: folder(), run });
  expect([exitCode(blind), exitCode(changed)]).toEqual([3, 1]);
  expect(blind.details.blindSpots[0].witness.resource).toBe('Tool::"prod-deploy"');
  expect(changed.details).toMatchObject({ allowToDeny: 14, denyToAllow: 37 });
  expect(exitCode(...(await demo({ mended: true, directory: folder(), run })))).toBe(0);
});
