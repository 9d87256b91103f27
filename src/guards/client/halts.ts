import type { Missing } from "../probes/probe.ts";

/** The run has been stopped, and the request was not sent or its answer not awaited. */
export class Stopped extends Error {}

/** A request that cannot be built or may not be sent. Its probe becomes a gap. */
export class Unsendable extends Error {
  readonly missing: Missing;

  constructor(missing: Missing) {
    super(missing.reason);
    this.missing = missing;
  }
}

/** For a step that has nothing to do where its request cannot be built. */
export function unlessUnsendable(error: unknown): undefined {
  if (error instanceof Unsendable) return undefined;
  throw error;
}
