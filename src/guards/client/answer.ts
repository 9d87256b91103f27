import type { Exchange } from "../../core/evidence/guards.ts";
import { formatBytes } from "../../core/words.ts";
import type { Answer } from "./types.ts";

export function succeeded({ status }: Pick<Answer, "status">): boolean {
  return status >= 200 && status < 300;
}

/** "200 with a body of 1.2 KiB", "404", "no answer within 10 s". */
export function describeAnswer({ status, bytes, problem }: Omit<Answer, "text">): string {
  if (status === 0) return problem ?? "no answer";
  if (problem) return `${status}, then ${problem}`;
  return bytes > 0 ? `${status} with a body of ${formatBytes(bytes)}` : `${status}`;
}

export function exchange(what: string, { status, bytes, earlier }: Omit<Answer, "text">): Exchange {
  if (earlier) return { what: `${what}, when the fixture was made`, bytes };
  return { what, status: status || undefined, bytes };
}

export function noAnswer(problem?: string): Answer {
  return { status: 0, headers: {}, text: "", bytes: 0, problem };
}
