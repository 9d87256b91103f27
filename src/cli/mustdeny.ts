#!/usr/bin/env node
import { Command } from "commander";
import { VERSION } from "../project/version.ts";
import { main } from "./main.ts";

type Loader = () => Promise<{ define(command: Command): void }>;

const commands: [name: string, summary: string, load: Loader][] = [
  ["demo", "run every kind against the bundled sample system", () => import("./demo.ts")],
  ["init", "write a commented mustdeny.yaml", () => import("./init.ts")],
  ["run", "run every configured kind", () => import("./run.ts")],
  ["guards", "probe an API's guards from its OpenAPI document", () => import("./guards.ts")],
  ["agent", "check that an agent keeps to the tools it needs", () => import("./agent.ts")],
  ["policy", "simulate, test, replay and gate Cedar policy", () => import("./policy.ts")],
  ["matrix", "test a scope matrix against staging", () => import("./matrix.ts")],
  ["runs", "list, show and compare stored runs", () => import("./runs.ts")],
  ["keys", "manage the server's keys", () => import("./keys.ts")],
  ["serve", "serve the REST API, MCP and the console", () => import("./serve.ts")],
  ["worker", "take runs from a PostgreSQL queue", () => import("./worker.ts")],
  ["mcp", "serve MCP over standard input and output", () => import("./mcp.ts")],
];

await main(new Command("mustdeny"), async (program) => {
  program.description("Proves that a system refuses what it should.").version(VERSION);
  // Only the command that is named gets loaded, which keeps start-up short.
  const [first, second] = process.argv.slice(2);
  const named = first === "help" ? second : first;
  for (const [name, summary, load] of commands) {
    const command = program.command(name).description(summary);
    if (name === named) (await load()).define(command);
  }
});
