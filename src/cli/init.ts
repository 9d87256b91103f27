import type { Command } from "commander";
import { count } from "../core/words.ts";
import type { InitOptions } from "../guards/init/init.ts";
import { print } from "./output.ts";

export function define(command: Command): void {
  command
    .option("--spec <file|url>", "the OpenAPI document (default: openapi.yaml, if it is there)")
    .option("--url <url>", "the API's whole base URL")
    .option("--config <file>", "the file to write (default: mustdeny.yaml)")
    .action(async (options: InitOptions) => {
      const { file, read, fixtures } = await (await import("../guards/init/init.ts")).init(options);
      const sure = fixtures.filter(({ doubt }) => !doubt).length;
      const more = fixtures.length > sure ? `, and ${fixtures.length - sure} more as comments` : "";
      print(`Wrote ${file} with ${count(sure, "fixture")}${more}. Next:`);
      print(`  1. Set ${read ? "`url`" : "`spec` and `url`"} in it, and look over the fixtures.`);
      print("  2. Put the tokens of two probe accounts in A_FULL and B_FULL.");
      print("  3. Run `mustdeny guards plan`, then `mustdeny guards run`.");
    });
}
