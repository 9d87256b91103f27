// Bound at load, so that output still arrives while a user's own printing is diverted.
const write = process.stdout.write.bind(process.stdout);

export function print(text: string): void {
  write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** Writes to standard error, which leaves standard output to the result. */
export function tell(text: string): void {
  process.stderr.write(`${text}\n`);
}

/** From here on, what users' adapters and hooks print goes to standard error. */
export function divertOtherOutput(): void {
  process.stdout.write = process.stderr.write.bind(process.stderr);
}
