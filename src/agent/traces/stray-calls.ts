const CALL_KEY = /^(tool|function)_?(calls?|uses?|invocations?)$/i;
const CALL_TYPE = /(tool|function|mcp)[_-]?(call|use|invocation)$|^tool-|^dynamic-tool$/i;

/**
 * Whether anything in a value looks like a tool call, in any format. What a reader passes over
 * goes through this, so that a call in an unknown shape is never taken for no call.
 */
export function holdsCall(value: unknown, key = ""): boolean {
  if (typeof value === "string") return key === "type" && CALL_TYPE.test(value);
  if (typeof value !== "object" || value === null) return false;
  const entries = Object.entries(value);
  if (CALL_KEY.test(key) && entries.length > 0) return true;
  return entries.some(([name, child]) => holdsCall(child, name));
}

/** The first key, other than those that were read, under which a call seems to lie. */
export function strayKey(value: object, read: readonly string[]): string | undefined {
  return Object.entries(value).find(
    ([key, child]) => !read.includes(key) && holdsCall(child, key),
  )?.[0];
}
