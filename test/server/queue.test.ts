import { createHmac } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "libsql";
import { expect, test } from "vitest";
import { cli } from "../support/cli.ts";
import {
  agentProject,
  linesOf,
  matrixProject,
  receiver,
  restClient,
  serve,
  served,
  touch,
  until,
} from "./support.ts";

const begun = (cwd, times) => until(() => linesOf(cwd, "starts").length === times);

test("streams progress, and cancels a queued run and a running one", async () => {
  const cwd = agentProject({}, { hold: "" });
  const { api } = await served(cwd, "--concurrency", "1");
  const running = await api.start();
  const events = await api.send(`/v1/runs/${running}/events`);
  await begun(cwd, 1);
  const queued = await api.start();
  expect(await api.get(`/v1/runs/${running}`)).toEqual({ id: running, status: "running" });
  expect(await api.get(`/v1/runs/${queued}`)).toEqual({ id: queued, status: "queued" });
  expect((await api.send(`/v1/runs/${queued}/report`)).status).toBe(409);

  for (const id of [queued, running]) {
    expect((await api.send(`/v1/runs/${id}/cancel`, "")).status).toBe(202);
    expect(await api.ended(id)).toMatchObject({
      status: "interrupted",
      unproven: ["It was cancelled."],
    });
  }
  const late = await api.send(`/v1/runs/${queued}/cancel`, "");
  expect(await late.json()).toEqual({ id: queued, status: "interrupted" });
  expect((await api.send(`/v1/runs/${queued}/report?format=md`)).status).toBe(200);
  expect(await events.text()).toMatch(/^data: .*"interrupted"}\n\n$/m);
  expect(linesOf(cwd, "starts")).toHaveLength(1);
});

test.each(["SIGKILL", "SIGTERM"])(
  "after a %s, the running run and the queued one both end",
  async (signal) => {
    const cwd = agentProject({}, { hold: "" });
    const { api, key, server } = await served(cwd, "--concurrency", "1");
    const ids = [await api.start(), await api.start()];
    await begun(cwd, 1);
    await server.stop(signal);
    rmSync(join(cwd, "hold"));
    const again = restClient((await serve(cwd)).url, key);
    for (const id of ids)
      expect(await again.ended(id)).toMatchObject({ status: "complete", summary: { pass: 1 } });
    expect((await again.get("/v1/runs")).items).toHaveLength(2);
  },
);

test("a run that outlives two servers is marked interrupted", async () => {
  const cwd = agentProject({}, { hold: "" });
  const { api, key, server } = await served(cwd);
  const id = await api.start();
  await begun(cwd, 1);
  await server.stop("SIGKILL");
  const second = await serve(cwd);
  await begun(cwd, 2);
  await second.stop("SIGKILL");
  const run = await restClient((await serve(cwd)).url, key).ended(id);
  expect(run).toMatchObject({
    status: "interrupted",
    unproven: [expect.stringContaining("died twice")],
  });
});

test("a run whose process dies, or whose files are broken, ends alone", async () => {
  // Hooks have a process of their own, whose parent is the run's.
  const cwd = matrixProject(`if (existsSync(here("fault"))) process.kill(process.ppid, "SIGKILL")`);
  const { api } = await served(cwd);
  touch(cwd, "fault");
  expect(await api.run("matrix")).toMatchObject({
    status: "interrupted",
    unproven: [expect.stringContaining("SIGKILL")],
  });
  rmSync(join(cwd, "fault"));
  expect((await api.run("matrix")).summary.pass).toBe(1);
  rmSync(join(cwd, "matrix.csv"));
  expect((await api.run("matrix")).unproven[0]).toMatch(/could not start.*matrix\.csv/);
});

test("a result that the store refuses is kept until the store takes it", async () => {
  const cwd = agentProject();
  const { api, server } = await served(cwd);
  const db = new Sqlite(join(cwd, ".mustdeny/history.db"));
  db.exec(`pragma busy_timeout = 30000;
    create trigger full before insert on marks begin select raise(abort, 'disk is full'); end`);
  const id = await api.start();
  await until(() => server.output.stderr.includes("disk is full"));
  db.exec("drop trigger full");
  db.close();
  expect((await api.ended(id)).summary.pass).toBe(1);
  expect(linesOf(cwd, "starts")).toHaveLength(1);
});

test("a schedule finds a regression, and the webhook tells it once, signed, without evidence", async () => {
  const hook = await receiver(500);
  const cwd = agentProject(
    { schedules: [{ cron: "* * * * * *" }], webhook: { url: "file:url", secret: "file:secret" } },
    { url: hook.url, secret: "a-signing-secret" },
  );
  const { api, server } = await served(cwd, "--concurrency", "1");
  const ended = async (code) =>
    (await api.get("/v1/runs")).items.filter((run) => run.exitCode === code);
  await until(async () => (await ended(0)).length > 0);
  touch(cwd, "fault");
  await until(async () => (await ended(1)).length > 1);
  await server.stop();

  const [refused, { headers, body }, ...more] = hook.posts;
  expect([refused.body, more]).toEqual([body, []]);
  const signature = createHmac("sha256", "a-signing-secret").update(body).digest("hex");
  expect(headers["x-mustdeny-signature"]).toBe(`sha256=${signature}`);
  const { newFailures, runId } = JSON.parse(body);
  expect(newFailures).toEqual([
    { probe: "order-summary", target: "cases/summary.yaml", class: "excessive_agency" },
  ]);
  expect((await cli(["runs", "compare", runId], { cwd })).code).toBe(1);
});
