/** How far a run has come. Kinds emit these and never print. */
export interface Progress {
  /** A word or two: "fixtures", "probing", "restoring". */
  phase: string;
  done: number;
  /** Absent where it is not known, as for a streamed log. */
  total?: number;
}
