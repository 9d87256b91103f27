#!/usr/bin/env node
import { Command, Option } from "commander";
import { VERSION } from "../project/version.ts";
import { type AgentFlags, optionsOf, withAdapterFlags, withCaseFlags } from "./agent-flags.ts";
import { main } from "./main.ts";

await main(new Command("agent-eval"), (program) => {
  program
    .description("Runs agent-eval's cases, and Mustdeny's, against an agent.")
    .version(VERSION);
  withAdapterFlags(withCaseFlags(program.command("run")))
    .description("run cases against an agent")
    .addOption(
      new Option("--dimension <name>", "only the cases of one dimension").conflicts("only"),
    )
    .option("--label <text>", "the agent's name in the report")
    .action(async (flags: AgentFlags & { dimension?: string }) => {
      const { performRun } = await import("./perform.ts");
      const only = flags.dimension ? [`dimension:${flags.dimension}`] : flags.only;
      const options = { ...optionsOf(flags), label: flags.label, highSeverityOnly: true };
      await performRun("agent", { ...flags, only }, { ...options, mode: "run" });
    });
  withCaseFlags(program.command("list"))
    .description("check and list the cases")
    .action(async (flags: AgentFlags) => {
      const { performPlan } = await import("./perform.ts");
      await performPlan("agent", flags, optionsOf(flags));
    });
});
