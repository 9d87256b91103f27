import type { LogFormat } from "./format.ts";

/** Each line is a request as a case writes it, with its time and decision. */
export const native: LogFormat = {
  isDecision: () => true,
  isOther: () => false,
  read: (line) => line,
};
