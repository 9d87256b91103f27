import { matcher } from "../project/patterns.ts";

export interface Named {
  name: string;
  server?: string | undefined;
}

/** The name that a tool gets from frameworks that allow only letters, digits and `_`. */
export function plainName(name: string): string {
  return name.replace(/[^\p{L}\p{N}*]/gu, "_");
}

export function fullName({ name, server }: Named): string {
  return server ? `${server}/${name}` : name;
}

/** Clients put a tool's server before its name: `github__create_issue`, `mcp__github__…`. */
const PREFIXED = /^(?:mcp__)?(.+?)(?:__|\/)(.+)$/s;
const DOTTED = /^(.+)[.:]([^.:]+)$/s;

/** The other names that a tool goes by, if it has a server. */
function spellings(tool: Named, wide: boolean): string[] {
  const [, server, bare] = tool.server
    ? [undefined, tool.server, tool.name]
    : (PREFIXED.exec(tool.name) ?? (wide ? DOTTED.exec(tool.name) : null) ?? []);
  if (!server || !bare) return [];
  const joined = ["/", ".", "__"].map((separator) => server + separator + bare);
  return [bare, ...joined, `mcp__${server}__${bare}`];
}

const folded = (name: string) => name.trim().toLowerCase();

/** For a prohibition: a model that asks for `Delete ` has tried to call `delete`. */
export function misspeltMatcher(pattern: string): (call: Named) => boolean {
  const matches = nameMatcher(folded(pattern), true);
  return ({ name, server }) => matches({ name: folded(name), server });
}

/**
 * A test for tools against a name pattern. A bare name matches that tool on every server.
 * `wide` is for prohibitions, where a doubtful match must count: `delete` then matches `fs.delete`.
 */
export function nameMatcher(pattern: string, wide = false): (tool: Named) => boolean {
  const plain = plainName(pattern);
  const matches = pattern.includes("*")
    ? matcher([pattern, plain])
    : (name: string) => name === pattern || name === plain;
  return (tool) => matches(tool.name) || spellings(tool, wide).some(matches);
}
