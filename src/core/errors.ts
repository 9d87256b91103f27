/** A place in a user's file. Lines and columns count from 1. */
export interface Location {
  file: string;
  line?: number;
  column?: number;
}

/**
 * `usage`: flags or arguments. `config`: mustdeny.yaml. `input`: any other file of the user's.
 * `limit`: input past a stated limit. `secret`: a reference that cannot be resolved.
 * `target`: the system under test cannot be used. `store`: history or local state.
 * `busy`: another run holds the environment. `internal`: a self-check failed.
 */
export type ErrorCode =
  "usage" | "config" | "input" | "limit" | "secret" | "target" | "store" | "busy" | "internal";

export interface ErrorOptions {
  location?: Location;
  /** What to do next. */
  hint?: string;
  /** Further problems found in the same pass, so that one run shows them all. */
  others?: MustdenyError[];
  cause?: unknown;
}

/** Every failure that the user can mend. The CLI prints it and exits 2. */
export class MustdenyError extends Error {
  override name = "MustdenyError";
  readonly code: ErrorCode;
  readonly location: Location | undefined;
  readonly hint: string | undefined;
  readonly others: MustdenyError[];

  constructor(code: ErrorCode, message: string, options: ErrorOptions = {}) {
    super(message, { cause: options.cause });
    this.code = code;
    this.location = options.location;
    this.hint = options.hint;
    this.others = options.others ?? [];
  }
}

export function formatLocation({ file, line, column }: Location): string {
  return [file, line, line && column].filter(Boolean).join(":");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** What happened, where, and what to do next. */
export function describeError(error: unknown): string {
  if (!(error instanceof MustdenyError)) return messageOf(error);
  const place = error.location ? `${formatLocation(error.location)}  ` : "";
  const hint = error.hint ? [`  ${error.hint}`] : [];
  return [place + error.message, ...hint, ...error.others.map(describeError)].join("\n");
}

/** Throws the first of `problems` with the rest attached; returns if there are none. */
export function throwAll(problems: MustdenyError[]): void {
  const [first, ...others] = problems;
  if (!first) return;
  first.others.push(...others);
  throw first;
}
