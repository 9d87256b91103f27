const WINDOW = 20;
/** Errors in one window that stop a run. */
const TOLERANCE = { production: 6, other: 12 };
/** Errors on fewer routes than this are those routes' own, not a target in trouble. */
const SPREAD = 3;

export interface Exchange {
  /** The operation. */
  target: string;
  /** Absent where no answer came. */
  status?: number;
  /** Whether the request was a valid one. Many APIs answer 500 to a bad token or origin. */
  valid: boolean;
}

/** Takes each exchange in turn, and returns the reason to stop once the target's errors climb. */
export function watchErrors(production: boolean): (exchange: Exchange) => string | undefined {
  const tolerance = production ? TOLERANCE.production : TOLERANCE.other;
  const recent: { target: string; failed: boolean }[] = [];
  const seen = new Map<string, "worked" | "broken">();

  return ({ target, status, valid }) => {
    const failed = status === undefined || status >= 500;
    if (status === 501 || (status === 500 && !valid)) return undefined;
    // A route that has never worked is no sign of a change, so it counts only once.
    if (failed && seen.get(target) === "broken") return undefined;
    if (!failed || !seen.has(target)) seen.set(target, failed ? "broken" : "worked");
    if (recent.push({ target, failed }) > WINDOW) recent.shift();
    if (!failed) return undefined;
    const errors = recent.filter((each) => each.failed);
    const routes = new Set(errors.map((each) => each.target)).size;
    if (errors.length < tolerance || routes < SPREAD) return undefined;
    return `The target's errors climbed: ${errors.length} of the last ${recent.length} requests failed, on ${routes} operations.`;
  };
}
