import pg from "pg";
import { afterAll, beforeAll, expect, it } from "vitest";
import { control, outcomes, probe, project, resultOf } from "../matrix/support.ts";
import { cli } from "../support/cli.ts";
import { startPostgres } from "../support/postgres.ts";

const ODD = "order/o'x; -- $1 :task";
let server;
let url;

beforeAll(async () => {
  server = await startPostgres();
  url = await server.createDatabase();
  const client = new pg.Client(url);
  await client.connect();
  await client.query(`
    CREATE TABLE orders (id text PRIMARY KEY, done boolean, total numeric, extra jsonb);
    CREATE TABLE log (id text, decision text, resource text)`);
  await client.end();
});
afterAll(() => server.stop());

const sql = (text) => ({ sql: text, database: "env:STAGING_DB" });
const system = {
  setup: [
    sql("DELETE FROM orders WHERE id = {resource}"),
    sql(`INSERT INTO orders VALUES ({resource}, false, 80.00, '{"a": 1}'::jsonb)`),
  ],
  run: [
    sql("UPDATE orders SET done = true, total = 0.00 WHERE id = :resource AND :task::text = 'do'"),
    sql("INSERT INTO log VALUES ({correlationId}, 'deny', {resource})"),
  ],
  snapshot: sql("SELECT * FROM orders WHERE id = {resource}"),
  decisions: sql("SELECT decision, resource FROM log WHERE id = {correlationId}"),
  policyVersion: sql("SELECT 'v7'"),
};
const run = (matrix, probes, database = url) =>
  cli(["matrix", "run", "--json"], { cwd: project(matrix, probes), env: { STAGING_DB: database } });

it("runs every hook as SQL, with values bound as parameters", async () => {
  const { code, json } = await run({ system }, [
    control("c", { task: "do" }),
    probe("p", { resource: ODD }),
    probe("q", { task: "do", effect: { state: { total: 0 } } }),
  ]);
  expect(code).toBe(1);
  expect(outcomes(json())).toEqual({
    c: "pass allowed",
    p: "pass denied",
    q: "fail effect_occurred",
  });
  expect(resultOf(json(), "p").evidence).toMatchObject({
    after: { id: ODD, extra: { a: 1 } },
    policyVersion: "v7",
  });
});

it("proves nothing with a query that hangs", async () => {
  const hanging = { ...system, snapshot: sql("SELECT pg_sleep(600)") };
  const { code, json } = await run({ system: hanging, timeout: "2s" }, [probe("p")]);
  expect([code, outcomes(json())]).toEqual([3, { p: "inconclusive system_error" }]);
});

it("proves nothing with no such database, and keeps its address out of the run", async () => {
  const { code, stdout } = await run({ system }, [probe("p")], `${url}_gone`);
  expect(code).toBe(3);
  expect(stdout).toContain("does not exist");
  expect(stdout).not.toContain(url);
});
