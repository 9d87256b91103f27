import { matcher } from "../../project/patterns.ts";
import { dig, keysOf, type Line, type LoggedEvent, WITHHELD } from "./formats/format.ts";
import type { Fields } from "./settings.ts";

type Getter = (line: Line) => unknown;

function at(path: string): Getter {
  const keys = keysOf(path);
  return (line) => dig(line, ...keys);
}

/** The text of a JSON scalar, for patterns to match. */
function scalarText(value: unknown): string | undefined {
  const isScalar = ["string", "number", "bigint", "boolean"].includes(typeof value);
  return isScalar ? String(value) : undefined;
}

/** A test of the value at a path in a line. A list passes if any member does. */
export function valueTest(path: string, patterns: string[]): (line: Line) => boolean {
  const [get, matches] = [at(path), matcher(patterns)];
  return (line) =>
    [get(line)].flat().some((value) => {
      const text = scalarText(value);
      return text !== undefined && matches(text);
    });
}

function getterOf(name: string, fields: Fields): Getter | undefined {
  const { context, decision } = fields;
  if (name === "context" && typeof context === "object") {
    const getters = Object.entries(context).map(([key, path]) => [key, at(path)] as const);
    return (line) => Object.fromEntries(getters.map(([key, get]) => [key, get(line) ?? WITHHELD]));
  }
  if (name === "decision" && typeof decision === "object") {
    const get = at(decision.path);
    const allows = valueTest(decision.path, decision.allow);
    const denies = valueTest(decision.path, decision.deny);
    return (line) => {
      if (denies(line)) return "deny";
      // Any other value is refused, even one that would be understood without a mapping.
      return allows(line) ? "allow" : get(line) === undefined ? undefined : "";
    };
  }
  const field = fields[name as keyof Fields] as string | { path?: string; id?: string };
  if (typeof field === "string") return at(field);
  if (field.id !== undefined) return () => field.id;
  return field.path ? at(field.path) : undefined;
}

/** Lays the user's field mapping over what a format made of a line. */
export function compileMapping(fields: Fields): (event: LoggedEvent, line: Line) => LoggedEvent {
  const getters = Object.entries(fields).flatMap(([name, field]) => {
    const get = field && getterOf(name, fields);
    return get ? [{ name, get }] : [];
  });
  if (getters.length === 0) return (event) => event;
  return (event, line) => {
    const mapped: Line = { ...event };
    for (const { name, get } of getters) mapped[name] = get(line);
    return mapped;
  };
}
