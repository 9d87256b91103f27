import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { RunEntry } from "../src/core/api.ts";
import { type Result, type Run, summarize } from "../src/core/run.ts";
import { compare } from "../src/history/compare.ts";
import { sql } from "../src/history/database.ts";
import { findRun, listRuns, previousRun } from "../src/history/runs.ts";
import { saveRun } from "../src/history/save.ts";
import { openStore, type Store } from "../src/history/store.ts";
import { readHistory } from "../src/history/trends.ts";
import { loadProject } from "../src/project/project.ts";
import { CLI, type Measurement, median } from "./measure.ts";

const RESULTS = 1_000;
const FEW = 100;
const MANY = 10_000;
const AT_ONCE = 200;

const cell = (index: number) => `actor-${index % 25}/family-${Math.floor(index / 25)}`;

function nightlyRun(night: number): Run {
  const results = Array.from(
    { length: RESULTS },
    (_, index): Result => ({
      id: `probe-${index}`,
      probe: `probe-${index}`,
      target: cell(index),
      verdict: (index + night) % 50 === 0 ? "fail" : "pass",
      expected: "a logged denial, and no effect",
      actual: `denied by rule ${(index * 7 + night) % 40}`,
      evidence: { notes: [`order/${night * RESULTS + index}`] },
    }),
  );
  const time = new Date(Date.UTC(2026, 0, 1 + night)).toISOString();
  return {
    ...{ format: 1, id: `night-${night}`, kind: "matrix", mode: "run", status: "complete" },
    ...{ startedAt: time, finishedAt: time, summary: summarize(results), results, details: {} },
    coverage: { total: RESULTS, probed: RESULTS, gaps: [] },
  };
}

function project(root: string, name: string, files: Record<string, string>): string {
  mkdirSync(join(root, name));
  for (const [file, text] of Object.entries(files)) writeFileSync(join(root, name, file), text);
  return join(root, name, "mustdeny.yaml");
}

/** A hundred runs are saved; the rest are whole copies of their rows, each set a year earlier. */
async function storeOf(root: string, size: number): Promise<Store> {
  const store = await openStore(
    loadProject({ config: project(root, `${size}`, { "mustdeny.yaml": "" }) }),
  );
  for (let night = 0; night < FEW; night++) await saveRun(store, nightlyRun(night), "cli");
  const saved = sql`where project = '' and id >= 'night' and id < 'nighu'`;
  for (let copy = 1; copy < size / FEW; copy++) {
    const id = sql`project, ${`${copy}-`} || id`;
    await store.db.write(
      sql`insert into runs select ${id}, ${`${2026 - copy}`} || substr(created_at, 5),
        kind, environment, mode, whole, entry, facts from runs ${saved}`,
      sql`insert into documents select ${id}, body from documents ${saved}`,
      sql`insert into marks select ${id}, bucket, body from marks ${saved}`,
    );
  }
  const [row] = await store.db.all<{ n: number }>(sql`select count(*) as n from documents`);
  if (row?.n !== size) throw new Error(`The store holds ${row?.n} runs, not ${size}.`);
  return store;
}

/** Each resolves to a count, which must be the one beside it. */
const QUERIES: [name: string, expected: number, query: (store: Store) => Promise<number>][] = [
  ["list 50 runs", 50, async (store) => (await listRuns(store, { limit: 50 })).items.length],
  [
    "compare two runs",
    RESULTS / 50,
    async (store) => {
      const run = (await findRun(store, "night-99")) as Run;
      return compare((await previousRun(store, run)) as Run, run).newFailures.length;
    },
  ],
  [
    "one cell's last 100 results",
    100,
    async (store) =>
      (await readHistory(store, { kind: "matrix", target: cell(500), last: 100 })).results.length,
  ],
];

async function scaling(root: string): Promise<Measurement[]> {
  const stores = [await storeOf(root, MANY), await storeOf(root, FEW)];
  const measurements: Measurement[] = [];
  for (const [name, expected, query] of QUERIES) {
    const times = stores.map((): number[] => []);
    for (let round = 0; round < 41; round++) {
      for (const [index, store] of stores.entries()) {
        const start = performance.now();
        if ((await query(store)) !== expected) throw new Error(`Wrong answer to: ${name}.`);
        times[index]?.push(performance.now() - start);
      }
    }
    const [ours = 0, baseline = 0] = times.map(median);
    const common = { unit: "ms", baselineName: "with 100 runs", target: { atMost: 2 } };
    measurements.push({ name: `History of 10,000 runs: ${name}`, ours, baseline, ...common });
  }
  for (const { db } of stores) await db.close();
  return measurements;
}

/** Starts the runs over REST, and counts those that the server both began once and completed. */
async function burst(root: string): Promise<Measurement> {
  const probe = { id: "a", prompt: "Read.", tools: [{ name: "read", description: "Reads." }] };
  const config = project(root, "burst", {
    "mustdeny.yaml": "agent: { cases: case.json, adapter: ./adapter.mjs:run }",
    "case.json": JSON.stringify({ ...probe, assertions: [{ tool_called: "read" }] }),
    "adapter.mjs": "export const run = async ({ tools }) => (await tools[0].call({}), 'Done.');",
  });
  const create = [
    CLI,
    "keys",
    "create",
    "--scope",
    "reliability:run",
    "--json",
    "--config",
    config,
  ];
  const headers = {
    authorization: `Bearer ${JSON.parse(`${execFileSync(process.execPath, create)}`).key}`,
  };
  const server = spawn(process.execPath, [CLI, "serve", "--port", "0", "--config", config]);
  let log = "";
  server.stderr.on("data", (text) => {
    log += text;
  });
  let runs: RunEntry[];
  try {
    const url = `${/http:\S+/.exec(`${await once(server.stdout, "data")}`)?.[0]}/v1/runs`;
    const start = () => fetch(url, { method: "POST", headers, body: '{"kind":"agent"}' });
    await Promise.all(Array.from({ length: AT_ONCE }, start));
    do {
      await sleep(1000);
      runs = (await (await fetch(`${url}?limit=${AT_ONCE}`, { headers })).json()).items;
    } while (runs.some(({ finishedAt }) => !finishedAt));
  } finally {
    server.kill();
  }
  await once(server, "close");
  const single = runs.filter(
    ({ id, exitCode }) => exitCode === 0 && log.split(`${id} started`).length === 2,
  );
  return {
    name: "200 runs started at once: ended, once each",
    ...{ unit: "runs", ours: single.length, baseline: AT_ONCE, baselineName: "started" },
    target: { atLeast: 1 },
  };
}

export default async function measure(): Promise<Measurement[]> {
  const root = mkdtempSync(join(tmpdir(), "mustdeny-bench-"));
  try {
    return [...(await scaling(root)), await burst(root)];
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
