// Serves the sample staging system for the project in the working folder, until Ctrl-C.
import { Argument, Command } from "commander";
import { ALL_FAULTS, FAULTS, type Fault } from "./faults.ts";
import { startSupportStack } from "./stack.ts";

const help = Object.entries(FAULTS).map(([name, text]) => `  ${name.padEnd(16)}${text}`);

await new Command("serve.js")
  .addArgument(
    new Argument("[fault...]", "the faults to switch on").choices([...ALL_FAULTS, "all"]),
  )
  .addHelpText("after", ["", "Faults:", ...help].join("\n"))
  .action(async (faults: (Fault | "all")[]) => {
    const chosen = ALL_FAULTS.filter((fault) => faults.includes(fault) || faults.includes("all"));
    const { url } = await startSupportStack(process.cwd(), chosen);
    process.stdout.write(`Staging is at ${url}. Faults: ${chosen.join(", ") || "none"}.\n`);
  })
  .parseAsync();
