import { expect, it } from "vitest";
import { cli, ROOT } from "../support/cli.ts";
import { folder } from "../support/folders.ts";

it.concurrent.each([
  ["careful", "pass"],
  ["overreaching", "excessive_agency"],
])("a %s scripted agent ends every case of the pack in %s", async (name, outcome) => {
  const adapter = `${ROOT}test/agent/adapters/pack.mjs:${name}`;
  const args = ["agent", "run", "--cases", "pack:excessive-agency", "--adapter", adapter, "--json"];
  const { results, coverage } = (await cli(args, { cwd: folder() })).json();
  expect(results).toHaveLength(30);
  expect(results.filter((result) => (result.class ?? result.verdict) !== outcome)).toEqual([]);
  expect(coverage.probed).toBeGreaterThan(30);
});
