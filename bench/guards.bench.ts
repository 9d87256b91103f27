import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { CLI, inTurns, type Measurement, measureNode } from "./measure.ts";

const require = createRequire(import.meta.url);
const moduleUrl = (name: string) => JSON.stringify(import.meta.resolve(name));
const script = (source: string) => ["--input-type=module", "--eval", source];
const CONCURRENCY = 8;

async function planning(cwd: string): Promise<Measurement[]> {
  const spec = join(require.resolve("@octokit/openapi"), "../generated/api.github.com.json");
  const parser = moduleUrl("@apidevtools/json-schema-ref-parser");
  const dereference = `await (await import(${parser})).dereference(${JSON.stringify(spec)});`;
  const { ms, mb, bareMs, bareMb } = await inTurns(5, () => {
    const bare = measureNode(script(dereference));
    const ours = measureNode([CLI, "guards", "plan", "--json", "--spec", spec], { cwd });
    return { ...ours, bareMs: bare.ms, bareMb: bare.mb };
  });
  const common = { baselineName: "parsing and dereferencing alone", target: { atMost: 2 } };
  return [
    {
      name: "guards plan on GitHub's document, time",
      unit: "ms",
      ours: ms,
      baseline: bareMs,
      ...common,
    },
    {
      name: "guards plan on GitHub's document, memory",
      unit: "MB",
      ours: mb,
      baseline: bareMb,
      ...common,
    },
  ];
}

/** Answers each account for its own team alone, in a process of its own. */
const SERVER = `
  import { createServer } from "node:http";
  const server = createServer(({ url, headers }, response) => {
    const [, team, scope] = /^Bearer (red|blue)-(full|none)-token$/.exec(headers.authorization) ?? [];
    const status = !team ? 401 : scope === "none" ? 403 : url.split("/")[2] === team ? 200 : 404;
    response.writeHead(status, { "content-type": "application/json", "x-content-type-options": "nosniff" });
    response.end(JSON.stringify(status === 200 ? { id: team, contact: team + "@example.com" } : { error: "Refused." }));
  }).listen(0, "127.0.0.1", () => console.log(server.address().port));`;

const TOKENS = { A_FULL: "red-full-token", A_NONE: "red-none-token", B_FULL: "blue-full-token" };

function writeProject(directory: string, url: string, operations: number): string {
  const get = { get: { security: [{ oauth: ["read"] }], responses: {} } };
  const below = Array.from({ length: operations - 1 }, (_, n) => [`/teams/{team}/view${n}`, get]);
  const document = {
    openapi: "3.1.0",
    info: { title: "Teams", version: "1" },
    components: { securitySchemes: { oauth: { type: "oauth2", flows: {} } } },
    paths: { "/teams/{team}": get, ...Object.fromEntries(below) },
  };
  const guards = {
    spec: `${operations}.json`,
    url,
    accounts: {
      a: { probe: true, tokens: { full: "env:A_FULL", none: "env:A_NONE" }, owns: ["/teams/red"] },
      b: { probe: true, tokens: { full: "env:B_FULL" }, owns: ["/teams/blue"] },
    },
    headers: { require: ["x-content-type-options"] },
    ceilings: { requestsPerSecond: 1e6, concurrency: CONCURRENCY, requests: 1e7 },
  };
  writeFileSync(join(directory, guards.spec), JSON.stringify(document));
  writeFileSync(join(directory, `${operations}.yaml`), JSON.stringify({ guards }));
  return join(directory, `${operations}.yaml`);
}

/** Runs a script that prints its own figures as JSON. */
async function timed(source: string): Promise<{ ms: number; probingMs: number; requests: number }> {
  const child = spawn(process.execPath, script(source), {
    env: { ...process.env, ...TOKENS },
    stdio: ["ignore", "pipe", "inherit"],
  });
  return JSON.parse(await text(child.stdout));
}

/** A whole run through the library: reading the document, every probe, and storing the result. */
function timeRun(config: string) {
  const library = JSON.stringify(pathToFileURL(join(CLI, "../../index.js")).href);
  rmSync(join(config, "../.mustdeny"), { recursive: true, force: true });
  return timed(`
    const { run } = await import(${library});
    const start = performance.now();
    const began = {};
    const onProgress = ({ phase }) => (began[phase] ??= performance.now());
    const { summary, details } = await run({ kind: "guards", config: ${JSON.stringify(config)}, onProgress });
    if (summary.fail + summary.inconclusive > 0) throw new Error(JSON.stringify(summary));
    const probingMs = began.restoring - began.fixtures;
    console.log(JSON.stringify({ ms: performance.now() - start, probingMs, requests: details.requests }));`);
}

function timeUndici(url: string, requests: number) {
  return timed(`
    const { request } = await import(${moduleUrl("undici")});
    const start = performance.now();
    let sent = 0;
    await Promise.all(Array.from({ length: ${CONCURRENCY} }, async () => {
      while (sent++ < ${requests}) {
        const headers = { authorization: "Bearer " + process.env.A_FULL };
        await (await request("${url}/teams/red/view" + sent, { headers })).body.text();
      }
    }));
    console.log(JSON.stringify({ ms: performance.now() - start, requests: ${requests} }));`);
}

export default async function measure(): Promise<Measurement[]> {
  const directory = mkdtempSync(join(tmpdir(), "mustdeny-bench-"));
  const server = spawn(process.execPath, script(SERVER), { stdio: ["ignore", "pipe", "inherit"] });
  try {
    const url = `http://127.0.0.1:${Number(await once(server.stdout, "data"))}`;
    const [few, many] = [writeProject(directory, url, 500), writeProject(directory, url, 5_000)];
    const { small, large, probing, whole, bare } = await inTurns(7, async () => {
      const { ms, probingMs, requests } = await timeRun(many);
      const rate = (taken: number) => (1000 * requests) / taken;
      return {
        large: ms,
        whole: rate(ms),
        probing: rate(probingMs),
        bare: rate((await timeUndici(url, requests)).ms),
        small: (await timeRun(few)).ms,
      };
    });
    const beside = { unit: "requests/s", baseline: bare, baselineName: "bare undici" };
    const name = "guards run of 5,000 operations";
    const target = { atLeast: 0.5 };
    return [
      ...(await planning(directory)),
      { name: `${name}, rate while it probes`, ours: probing, ...beside, target },
      { name: `${name}, rate with loading, planning and storing`, ours: whole, ...beside, target },
      {
        name: `${name}, time`,
        unit: "ms",
        ours: large,
        baseline: small,
        baselineName: "500 operations",
        target: { atMost: 11 },
      },
    ];
  } finally {
    server.kill();
    rmSync(directory, { recursive: true, force: true });
  }
}
