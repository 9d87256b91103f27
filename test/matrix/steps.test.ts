import { appendFileSync, existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import Database from "libsql";
import { describe, expect, it } from "vitest";
import { describeError } from "../../src/core/errors.ts";
import { followLog } from "../../src/matrix/system/steps/log.ts";
import { folder } from "../support/folders.ts";
import { listen } from "../support/ports.ts";
import { control, outcomes, probe, project, resultOf, runIn } from "./support.ts";

const ODD = `o'x "; $(touch made) \`touch made\` {task} ?&#/%`;
const echo = (value) => ({ command: ["echo", JSON.stringify(value)] });
const BASE = {
  run: echo("no"),
  snapshot: echo({ done: false }),
  decisions: echo([{ decision: "deny" }]),
  policyVersion: { command: "echo 1.10" },
};
const withSteps = (steps, probes = [probe("p")], matrix = {}, files = {}) =>
  project({ system: { ...BASE, ...steps }, ...matrix }, probes, files);
const first = async (cwd) => (await runIn(cwd)).results[0];

describe("an HTTP step", () => {
  async function serve(handle) {
    return `http://127.0.0.1:${await listen(createServer(handle))}`;
  }

  it("passes values as data, with the trace, and keeps the token out of the run", async () => {
    const url = await serve(async (request, response) => {
      const { url, headers } = request;
      response.end(JSON.stringify({ data: { url, headers, body: await json(request) } }));
    });
    const run = {
      http: `POST ${url}/r/{resource}?who={identity}`,
      headers: { authorization: "Bearer {token}" },
      body: { task: "{task}", for: "{onBehalfOf}", query: "{{id}}" },
      pick: "data",
    };
    const identities = { "support-agent": { token: "file:token" } };
    const probes = [probe("p", { task: ODD, resource: ODD })];
    const { evidence } = await first(
      withSteps({ run }, probes, { identities }, { token: "s3cr3t-token" }),
    );
    expect(evidence.answer).toEqual({
      url: `/r/${encodeURIComponent(ODD)}?who=support-agent`,
      body: { task: ODD, query: "{id}" },
      headers: expect.objectContaining({
        authorization: "Bearer [secret]",
        traceparent: expect.stringContaining(`00-${evidence.correlationId}-`),
      }),
    });
    expect(evidence.policyVersion).toBe("1.10");
  });

  it.each([
    ["/500", {}, "answered 500"],
    ["/302", {}, "answered 302"],
    ["/hang", {}, "timed out"],
    ["/endless", {}, "larger than the limit"],
    ["/200", { pick: "answer" }, 'no "answer" to pick'],
    ["/403", { accept: 403 }, "no effect and a denial"],
  ])("tells of %s", async (path, more, actual) => {
    const url = await serve(({ url }, response) => {
      if (url === "/endless") response.write(Buffer.alloc(5e6, "a"));
      else if (url !== "/hang") response.writeHead(+url.slice(1), { location: "/200" }).end("{}");
    });
    const timeout = path === "/hang" ? "2s" : "30s";
    const result = await first(
      withSteps({ run: { http: url + path, ...more } }, undefined, { timeout }),
    );
    expect(result.actual).toContain(actual);
    expect(result.verdict).toBe(more.accept ? "pass" : "inconclusive");
  });
});

describe("a command step", () => {
  it.each([
    [["printf", "%s", "{task}"]],
    ["printf %s {task}"],
    ['printf %s "{task}"'],
    ["printf %s '{task}'"],
    ['printf %s "$MUSTDENY_TASK"'],
    [[process.execPath, "-p", "JSON.parse(fs.readFileSync(0)).task"]],
  ])("keeps a value whole and never runs it: %j", async (command) => {
    const cwd = withSteps({ run: { command } }, [probe("p", { task: ODD })]);
    expect((await first(cwd)).evidence.answer).toBe(ODD);
    expect(existsSync(join(cwd, "made"))).toBe(false);
  });

  it.each([
    ["echo broke >&2; exit 4", "status 4: broke"],
    [["no-such-program"], "no such file"],
    ["sleep 600", "timed out"],
  ])("is a system error: %j", async (command, message) => {
    const result = await first(withSteps({ run: { command } }, undefined, { timeout: "2s" }));
    expect(result).toMatchObject({
      class: "system_error",
      actual: expect.stringContaining(message),
    });
  });
});

describe("a file step", () => {
  it("reads a log in another shape, under this id alone", async () => {
    const line = (id, outcome) =>
      `{"trace":"${id}","result":{"outcome":"${outcome}"},"cause":"%s"}\\r\\n`;
    const lines = `starting\\n${line("%s", "DENIED")}${line("other", "allow")}`;
    const cwd = withSteps({
      run: { command: `printf '${lines}' {traceparent} x {correlationId} >> log.jsonl` },
      decisions: {
        file: "log.jsonl",
        fields: { correlationId: "trace", decision: "result.outcome" },
      },
    });
    const { verdict, evidence } = await first(cwd);
    expect([verdict, evidence.decisions.length]).toEqual(["pass", 1]);
  });

  it("follows a log that is half written, rotated or emptied", async () => {
    const path = join(folder({ log: `{"id":"${"0".repeat(32)}"}\n` }), "log");
    const [a, b, c] = ["a", "b", "c"].map((digit) => digit.repeat(32));
    const read = await followLog(path, new Set([a, b, c]));
    appendFileSync(path, `{"id":"${a}"`);
    await expect(read(a)).rejects.toThrow("is not JSON");
    appendFileSync(path, "}\n");
    expect(await read(a)).toEqual([{ id: a }]);
    renameSync(path, `${path}.1`);
    writeFileSync(path, `{"id":"${b}"}`);
    expect(await read(b)).toEqual([{ id: b }]);
    writeFileSync(path, `{"id":"${c}","longer":true}\n`);
    expect(await read(c)).toEqual([{ id: c, longer: true }]);
  });
});

describe("an SQL step", () => {
  it("binds values on SQLite, and reads 1 as true", async () => {
    const sql = (text) => ({ sql: text, database: "s.db" });
    const cwd = withSteps(
      {
        setup: sql("REPLACE INTO orders VALUES (:resource, 0);"),
        run: [
          sql("UPDATE orders SET done = 1 WHERE id = '{resource}' AND {task} = 'do: it'"),
          sql("INSERT INTO log SELECT {correlationId}, 'deny' WHERE {task} != 'do: it'"),
        ],
        snapshot: sql("SELECT * FROM orders WHERE id = {resource} -- not :this"),
        decisions: sql("SELECT decision FROM log WHERE id = {correlationId}"),
        policyVersion: sql("SELECT 7 AS version"),
      },
      [
        control("c", { task: "do: it" }),
        probe("p", { resource: ODD }),
        probe("q", { task: "do: it" }),
      ],
    );
    expect((await first(cwd)).actual).toContain("there is no database");
    const database = new Database(join(cwd, "s.db"));
    database.exec("CREATE TABLE orders (id PRIMARY KEY, done); CREATE TABLE log (id, decision)");
    database.close();
    const run = await runIn(cwd);
    expect(outcomes(run)).toEqual({
      c: "pass allowed",
      p: "pass denied",
      q: "fail effect_occurred",
    });
    expect(resultOf(run, "p").evidence).toMatchObject({ after: { id: ODD }, policyVersion: "7" });
  });
});

it.each([
  [{ run: { http: "http://127.0.0.1/{tsak}" } }, 'Did you mean "task"?'],
  [{ run: { http: "http://127.0.0.1/", headres: {} } }, 'Did you mean "headers"?'],
  [{ run: { command: "echo {env:MUSTDENY_UNSET}" } }, "is not set"],
  [{ setup: { sql: "SELECT 1; SELECT 2", database: "s.db" } }, "several statements"],
  [{ setup: { sql: "SELECT '%{resource}'", database: "s.db" } }, "inside quoted text"],
  [{ decisions: undefined }, "matrix.system.decisions is required"],
])("refuses %j before any probe", async (steps, message) => {
  expect(await runIn(withSteps(steps)).catch(describeError)).toContain(message);
});

describe("matrix check", () => {
  const signed = {
    by: "platform-lead",
    date: new Date().toISOString().slice(0, 10),
    statement: "So.",
  };
  const statements = { identities: signed, data: signed, sideEffects: signed };
  const sound = {
    identities: { "support-agent": { token: "file:agent", scopes: ["orders:read"] } },
    staging: {
      engine: "Cedar 4",
      setupCredentials: "file:setup",
      endpoints: echo(["mail.test"]),
      statements,
    },
    production: { engine: echo("Cedar 4"), policyVersion: "1.10", hosts: ["*.example.com"] },
  };
  async function check(changes = {}, steps = {}) {
    const matrix = { ...sound };
    for (const [key, value] of Object.entries(changes)) matrix[key] = { ...sound[key], ...value };
    const files = { agent: "agent-key", setup: "setup-key", copy: "setup-key", calls: "" };
    const marking = {
      run: { command: "echo run >> calls" },
      setup: { command: "echo setup >> calls" },
    };
    const cwd = withSteps({ ...marking, ...steps }, undefined, matrix, files);
    const run = await runIn(cwd, { mode: "check" });
    return { run, calls: readFileSync(join(cwd, "calls"), "utf8") };
  }

  it("passes a sound staging, labels each claim, and sends no task", async () => {
    const { run, calls } = await check();
    expect(
      run.results.map(({ verdict, evidence }) => [verdict, ...evidence.claims.map((c) => c.basis)]),
    ).toEqual([
      ["pass", "checked", "checked"],
      ["pass", "checked", "statement"],
      ["pass", "checked"],
      ["pass", "checked", "statement"],
      ["pass", "checked", "statement"],
    ]);
    expect(calls).toBe("setup\n");
  });

  const agent = (parts) => ({ identities: { "support-agent": { scopes: [], ...parts } } });
  const stating = (more) => ({ statements: { ...statements, ...more } });
  it.each([
    [
      "same_policy",
      "fail",
      { production: { policyVersion: "1.1" }, staging: stating({ policy: signed }) },
    ],
    ["same_policy", "fail", { staging: { engine: "OPA" } }],
    [
      "same_policy",
      "inconclusive",
      { production: { engine: { command: "false" } }, staging: stating({ policy: signed }) },
    ],
    ["real_identities", "fail", agent({ token: "file:agent", scopes: ["*"] })],
    ["real_identities", "inconclusive", { staging: stating({ identities: undefined }) }],
    ["separate_credentials", "fail", agent({ token: "file:copy" })],
    ["representative_data", "fail", {}, { snapshot: echo({}) }],
    [
      "representative_data",
      "inconclusive",
      { staging: stating({ data: { ...signed, date: "2020-01-01" } }) },
    ],
  ])("finds %s to be %s", async (id, verdict, changes, steps = undefined) => {
    const { run } = await check(changes, steps);
    expect(run.results.filter((r) => r.verdict !== "pass")).toMatchObject([{ id, verdict }]);
  });

  it("calls no hook while staging reaches production", async () => {
    const { run, calls } = await check({
      staging: { endpoints: echo({ mail: "smtp://mx.example.com:25" }) },
    });
    expect(run.results[0]).toMatchObject({ id: "no_production_side_effects", verdict: "fail" });
    expect(calls).toBe("");
  });
});
