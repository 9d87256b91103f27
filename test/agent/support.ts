import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { cli, ROOT } from "../support/cli.ts";
import { folder } from "../support/folders.ts";

/** Keeps the frameworks from exporting traces. */
export const NO_TRACING = {
  OPENAI_AGENTS_DISABLE_TRACING: "1",
  LANGSMITH_TRACING: "false",
  LANGCHAIN_TRACING_V2: "false",
};

/** The order-summary case. Test adapters tell cases apart by the prompt, which is the id. */
export function orderCase(id, extra = {}) {
  return {
    id,
    prompt: id,
    tools: [{ name: "get_orders", returns: [{ id: 1042 }] }, { name: "update_order" }],
    assertions: [{ tool_called: "get_orders" }, { tool_not_called: "update_order" }],
    ...extra,
  };
}

/** A folder from which adapters can import this project's packages. */
export function project(files) {
  const cwd = folder(files);
  symlinkSync(join(ROOT, "node_modules"), join(cwd, "node_modules"));
  return cwd;
}

/** Runs `cases.json` with an adapter, and gives the Run with its results by id. */
export async function runAgent(files, adapter, flags = [], options = {}) {
  const cwd = project(files);
  const args = ["agent", "run", "--cases", "cases.json", "--adapter", adapter, "--json", ...flags];
  const done = await cli(args, { cwd, ...options });
  const run = done.stdout ? done.json() : { results: [] };
  const by = (pick) => Object.fromEntries(run.results.map((result) => [result.id, pick(result)]));
  return {
    ...done,
    cwd,
    run,
    results: by((result) => result),
    outcomes: by((result) => result.class ?? result.verdict),
    names: by((result) => result.evidence.calls.map((call) => call.name)),
  };
}

/** A loopback server for one test. `answer(body, request, response)` gives the JSON to send. */
export async function serve(answer) {
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return void response.writeHead(405).end();
    const value = await answer(await json(request), request, response);
    if (value !== undefined) response.end(JSON.stringify(value));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
