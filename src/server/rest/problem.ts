import { STATUS_CODES } from "node:http";
import type { Problem } from "../../core/api.ts";
import { MustdenyError } from "../../core/errors.ts";
import { log } from "../log.ts";
import { Refusal } from "../refusal.ts";

function problem(status: number, detail: string, headers: Record<string, string> = {}): Response {
  const body: Problem = { type: "about:blank", title: STATUS_CODES[status] ?? "", status, detail };
  return new Response(JSON.stringify(body), {
    status,
    headers: { ...headers, "content-type": "application/problem+json" },
  });
}

/** Any error as RFC 9457. What is not the caller's doing is told to the log alone. */
export function problemOf(error: unknown): Response {
  if (error instanceof Refusal) return problem(error.status, error.message, error.headers);
  const code = error instanceof MustdenyError && error.code;
  if (code === "usage") return problem(400, (error as Error).message);
  log("A request failed", error);
  if (code === "store")
    return problem(503, "The store cannot be used now.", { "retry-after": "5" });
  return problem(500, "The server failed; its log says why.");
}
