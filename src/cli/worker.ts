import { once } from "node:events";
import type { Command } from "commander";
import { MAX_CONCURRENCY } from "../server/settings.ts";
import { type ServiceOptions, startWorkerService } from "../server/start.ts";
import { wholeNumber } from "./flags.ts";
import { print } from "./output.ts";
import { interruption } from "./perform.ts";

export function define(command: Command): void {
  command
    .option("--config <file>", "the config file (default: mustdeny.yaml)")
    .option("--concurrency <number>", "runs at once (default: 2)", wholeNumber(1, MAX_CONCURRENCY))
    .action(async (options: ServiceOptions) => {
      const stopped = once(interruption(), "abort");
      const { projects, stop } = await startWorkerService(options);
      print(`Working for ${projects.join(", ")}`);
      await stopped;
      await stop();
    });
}
