import { describeError } from "../core/errors.ts";
import { printable } from "../core/words.ts";

/** One line on standard error, since standard output may carry MCP. */
export function log(message: string, error?: unknown): void {
  const text = error === undefined ? message : `${message}: ${describeError(error)}`;
  process.stderr.write(`${new Date().toISOString()}  ${printable(text)}\n`);
}
