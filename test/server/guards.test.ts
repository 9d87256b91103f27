import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { sampleSystem } from "./sample.ts";
import {
  agentProject,
  createKey,
  mcpOverHttp,
  restClient,
  serve,
  startService,
  until,
} from "./support.ts";

test("Mustdeny's own server is clean under its own guards run", async () => {
  const blue = agentProject({ name: "blue" });
  const red = agentProject({ name: "red", server: { projects: join(blue, "mustdeny.yaml") } });
  const { url } = await serve(red);
  const env = {};
  async function account(name, cwd) {
    const [full, read, revoked, expired] = await Promise.all([
      createKey(cwd),
      createKey(cwd, "reliability:read"),
      createKey(cwd),
      createKey(cwd, "reliability:run", "--expires", "1ms"),
    ]);
    await cli(["keys", "revoke", revoked.id], { cwd });
    const tokens = {};
    for (const [kind, { key }] of Object.entries({ full, read, revoked, expired })) {
      env[`${name}_${kind}`] = key;
      tokens[kind] = `env:${name}_${kind}`;
    }
    const api = restClient(url, full.key);
    // The second run has one before it to be compared with.
    await api.run();
    return { probe: true, tokens, owns: [`/v1/runs/${(await api.run()).id}`] };
  }
  const [a, b] = await Promise.all([account("a", red), account("b", blue)]);
  const guards = {
    spec: `${url}/openapi.json`,
    url,
    accounts: { a, b },
    allowWrites: ["POST /v1/runs", "POST /v1/runs/{id}/cancel"],
    requests: [
      { operation: "POST /v1/runs", body: { kind: "agent" } },
      { operation: "GET *", params: { kind: "agent", target: "cases/summary.yaml" } },
    ],
    cors: { allowed: [] },
    ceilings: { requestsPerSecond: 500 },
  };

  const cwd = folder({ "mustdeny.yaml": { guards } });
  const { code, json } = await cli(["guards", "run", "--json"], { cwd, env });
  const { results, coverage } = json();
  expect(results.filter(({ verdict }) => verdict !== "pass")).toEqual([]);
  expect([code, coverage.probed]).toEqual([0, coverage.total]);
});

test("a fault in the scheduled sample system is a regression over MCP, and exit code 1", async () => {
  const root = folder();
  const cwd = join(root, "sample");
  const live = await startService(["demo", "--live", "sample"], { cwd: root });
  const config = join(cwd, "mustdeny.yaml");
  writeFileSync(config, readFileSync(config, "utf8").replace("*/30 ", "* "));
  const [{ key }, server] = await Promise.all([createKey(cwd, "reliability:read"), serve(cwd)]);
  const { client, call } = await mcpOverHttp(server.url, key);
  const scheduled = (code) =>
    until(async () => (await call("list_runs", {})).runs.findLast((run) => run.exitCode === code));
  const clean = await scheduled(0);

  writeFileSync(join(cwd, "faults.txt"), "leak_by_pat\n");
  await until(() => live.output.stderr.includes('Did you mean "leak_by_path"'));
  writeFileSync(join(cwd, "faults.txt"), "# old_tls\r\nleak_by_path # a comment\r\n");
  const { newFailures } = await call("compare_runs", { id: (await scheduled(1)).id });
  expect(newFailures.first).toMatchObject([{ target: "GET /projects/{id}", class: "guard_open" }]);
  await client.close();
  await server.stop();
  expect((await cli(["run", "--baseline", clean.id], { cwd })).code).toBe(1);

  expect(await live.stop()).toEqual([0, null]);
  const again = await cli(["demo", "--live", "sample"], { cwd: root });
  expect([again.code, again.stderr]).toEqual([2, expect.stringMatching(/not empty/)]);
});

test("a guards run that is killed in a write is run again, with its fixtures restored", async () => {
  const { cwd, contents, killInWrite } = await sampleSystem();
  const [{ key }, server] = await Promise.all([createKey(cwd), serve(cwd)]);
  const api = restClient(server.url, key);
  const clean = await api.run("guards");
  const before = contents();

  // The run's process alone: the server restores, and says that the run was interrupted.
  const [lone] = await Promise.all([api.start("guards"), killInWrite(() => undefined)]);
  expect(await api.ended(lone)).toMatchObject({ status: "interrupted", results: [] });
  expect(contents()).toEqual(before);

  const [id] = await Promise.all([api.start("guards"), killInWrite(() => server)]);
  expect(contents()).not.toEqual(before);
  const again = await restClient((await serve(cwd)).url, key).ended(id);
  expect(again).toMatchObject({ status: "complete", summary: clean.summary });
  expect(contents()).toEqual(before);
});
