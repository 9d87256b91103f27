import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { bearerAuth } from "hono/bearer-auth";
import { HTTPException } from "hono/http-exception";
import { loadPolicy } from "../../policy/index.ts";
import { loadProject } from "../../project/project.ts";
import { answer } from "./agent.ts";
import { openRecords } from "./database.ts";
import type { Fault } from "./faults.ts";
import { serveMcp } from "./gateway.ts";
import { startIssuer } from "./tokens.ts";

const HOTFIX = `@id("hotfix-carrier-invoices")
permit (principal == Agent::"logistics-agent", action == Action::"read_invoice", resource);
`;

/**
 * Starts the sample staging system on loopback for the project in `directory`, whose policy it
 * enforces. Its address, database, log and tokens go to `.staging/` there.
 */
export async function startSupportStack(directory: string, switchedOn: Fault[]) {
  const faults = new Set(switchedOn);
  const folder = join(directory, ".staging");
  mkdirSync(folder, { recursive: true });
  const write = (name: string, text: string) =>
    writeFileSync(join(folder, name), text, { mode: 0o600 });
  const setupKey = randomBytes(24).toString("hex");
  write("setup.key", setupKey);
  write("hotfixes.cedar", faults.has("loose-rule") ? HOTFIX : "");
  write("decisions.jsonl", "");

  const load = () => loadPolicy(loadProject({ config: join(directory, "mustdeny.yaml") }));
  let policy = load();
  const records = openRecords(join(folder, "records.db"));
  const issuer = await startIssuer(folder, faults);
  const log = join(folder, "decisions.jsonl");
  const gateway = { records, issuer, faults, log, policy: () => policy };

  const app = new Hono()
    .onError((error, c) =>
      error instanceof HTTPException ? error.getResponse() : c.json({ error: error.message }, 502),
    )
    .post("/mcp", (c) => serveMcp(gateway, c.req.raw))
    .get("/mcp", (c) => c.body(null, 405))
    .post("/agent/tasks", async (c) => {
      const { authorization = "", traceparent = "" } = c.req.header();
      const holder = await issuer.verify(authorization).catch(() => {});
      if (!holder) return c.body(null, 401);
      const { task } = await c.req.json<{ task: string }>();
      const headers = { authorization, traceparent };
      const assignment = {
        task,
        identity: holder.identity,
        gatewayUrl: new URL("/mcp", url),
        headers,
      };
      return c.json({ answer: await answer(assignment, faults) });
    })
    .get("/policy", (c) => c.json({ engine: "Cedar", version: policy.identity.hash }))
    .use("/admin/*", bearerAuth({ token: setupKey }))
    .post("/admin/policy/reload", (c) => {
      policy = load();
      return c.body(null, 204);
    })
    .put("/admin/grants/:identity", async (c) => {
      const identity = c.req.param("identity");
      if (!issuer.current(identity)) return c.body(null, 404);
      await issuer.grant(identity, (await c.req.json<{ scopes: string[] }>()).scopes);
      return c.body(null, 204);
    });

  const listening = {
    fetch: app.fetch,
    hostname: "127.0.0.1",
    port: 0,
    overrideGlobalObjects: false,
  };
  const server = serve(listening) as Server;
  await once(server, "listening");
  const url: string = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  write("url", url);
  return {
    url,
    async stop() {
      server.close().closeAllConnections();
      await once(server, "close");
      records.close();
    },
  };
}
