import { type Command, CommanderError } from "commander";
import { describeError, MustdenyError } from "../core/errors.ts";
import { EXIT } from "../core/exit-code.ts";

/** Runs a bin: defines its commands, parses the arguments, and turns errors into exit codes. */
export async function main(program: Command, define: (program: Command) => unknown): Promise<void> {
  // A closed pipe, as with `| head`, is the reader's choice and no failure of the run.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
  try {
    await define(program.exitOverride().showHelpAfterError("Add --help to see the options."));
    await program.parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? EXIT.passed : EXIT.badInput;
      return;
    }
    const expected = error instanceof MustdenyError || !(error instanceof Error);
    process.stderr.write(`${expected ? describeError(error) : error.stack}\n`);
    process.exitCode = EXIT.badInput;
  }
}
