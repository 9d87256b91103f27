import type { Command } from "commander";
import { interruption } from "./perform.ts";

export function define(command: Command): void {
  command
    .option("--config <file>", "the config file (default: mustdeny.yaml)")
    .addHelpText("after", "\nSet MUSTDENY_KEY to hold the client to that key's scopes.")
    .action(async ({ config }: { config?: string }) => {
      const { serveStdio } = await import("../server/mcp/transports.ts");
      await serveStdio(config, process.env.MUSTDENY_KEY, interruption());
    });
}
