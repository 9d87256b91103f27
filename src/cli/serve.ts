import { once } from "node:events";
import type { Command } from "commander";
import { MAX_CONCURRENCY } from "../server/settings.ts";
import { type ServiceOptions, startServer } from "../server/start.ts";
import { wholeNumber } from "./flags.ts";
import { print } from "./output.ts";
import { interruption } from "./perform.ts";

export function define(command: Command): void {
  command
    .option("--config <file>", "the config file (default: mustdeny.yaml)")
    .option(
      "--port <number>",
      "the port; 0 takes a free one (default: 7373)",
      wholeNumber(0, 65_535),
    )
    .option("--host <address>", "the address to listen on (default: 127.0.0.1)")
    .option(
      "--concurrency <number>",
      "runs at once; 0 leaves them to workers (default: 2)",
      wholeNumber(0, MAX_CONCURRENCY),
    )
    .action(async (options: ServiceOptions) => {
      const stopped = once(interruption(), "abort");
      const { url, projects, stop } = await startServer(options);
      print(`Serving ${projects.join(", ")} at ${url}`);
      await stopped;
      await stop();
    });
}
