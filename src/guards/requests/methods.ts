import type { Operation } from "../openapi/model.ts";

const SAFE = new Set(["GET", "HEAD", "OPTIONS", "QUERY"]);

export function isWrite({ method }: Pick<Operation, "method">): boolean {
  return !SAFE.has(method);
}
