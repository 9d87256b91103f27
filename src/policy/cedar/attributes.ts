import {
  type Compiled,
  type Environment,
  fail,
  mistyped,
  storedAttribute,
  supplied,
} from "./environment.ts";
import { type CedarRecord, isUid, PartialRecord, quote, type Uid, type Value } from "./values.ts";

type Part = "attrs" | "tags";

export function withheld(record: CedarRecord | undefined, name: string): boolean {
  return record instanceof PartialRecord && record.lacks(name);
}

/** An expression that is read from, as messages name it. */
export interface Holder {
  text: string;
  /** Whether it is the context or a record in it, which only the request can supply. */
  inContext: boolean;
}

/** Why `name` was not found in `owner`: with `asking`, that may be a plain "no". */
function miss(
  env: Environment,
  owner: CedarRecord | Uid,
  { part, name, path }: { part: Part; name: string; path: string },
  { asking, inContext }: { asking: boolean; inContext: boolean },
): false | undefined {
  const record = owner instanceof Map ? owner : supplied(env.request, owner.text)?.[part];
  if (withheld(record, name)) return fail(env, `the log does not hold ${path}`, path);
  if (asking) return false;
  if (owner instanceof Map)
    return fail(env, `${path} does not exist`, inContext ? path : undefined);
  if (!record && !env.entities.has(owner.text)) {
    return fail(env, `entity ${owner.text} does not exist, so ${path} cannot be read`, path);
  }
  return fail(env, `${owner.text} has no ${part === "tags" ? "tag" : "attribute"} ${quote(name)}`);
}

/** `left.name`, or with `asking`, `left has name`. */
export function attribute(left: Compiled, name: string, holder: Holder, asking: boolean): Compiled {
  const what = { part: "attrs" as const, name, path: `${holder.text}.${name}` };
  const how = { asking, inContext: holder.inContext };
  return (env) => {
    const owner = left(env);
    let value: Value | undefined;
    if (owner instanceof Map) value = owner.get(name);
    else if (isUid(owner)) {
      value =
        supplied(env.request, owner.text)?.attrs.get(name) ?? storedAttribute(owner, name, env);
    } else return mistyped(env, owner, "record or entity");
    if (value === undefined) return miss(env, owner, what, how);
    return asking || value;
  };
}

const MAX_SHARED_PATHS = 10_000;
const sharedPaths = new Map<string, Compiled>();

/** Many rules read one path, such as `context.args.amount`, so a request looks it up once. */
export function sharedPath(path: string[], compile: () => Compiled): Compiled {
  const key = JSON.stringify(path);
  let shared = sharedPaths.get(key);
  if (!shared) {
    const read = compile();
    const last: { serial: number; value?: Value } = { serial: 0, value: undefined };
    shared = (env) => {
      if (last.serial === env.serial) return last.value;
      last.value = read(env);
      // A failure is met afresh by each rule, which needs its message.
      last.serial = last.value === undefined ? 0 : env.serial;
      return last.value;
    };
    if (sharedPaths.size >= MAX_SHARED_PATHS) sharedPaths.clear();
    sharedPaths.set(key, shared);
  }
  return shared;
}

/** `left.getTag(right)`, or with `asking`, `left.hasTag(right)`. */
export function tag(left: Compiled, right: Compiled, path: string, asking: boolean): Compiled {
  return (env) => {
    const owner = left(env);
    const name = owner === undefined ? owner : right(env);
    if (name === undefined) return undefined;
    if (!isUid(owner)) return mistyped(env, owner, "entity");
    if (typeof name !== "string") return mistyped(env, name, "string");
    const value =
      supplied(env.request, owner.text)?.tags.get(name) ??
      env.entities.get(owner.text)?.tags.get(name);
    if (value !== undefined) return asking || value;
    return miss(env, owner, { part: "tags", name, path }, { asking, inContext: false });
  };
}

/** For an operand that is compared as a whole, which a part of a record cannot stand for. */
export function whole(operand: Compiled, path: string): Compiled {
  return (env) => {
    const value = operand(env);
    if (!(value instanceof PartialRecord)) return value;
    return fail(env, `the log does not hold all of ${path}`, path);
  };
}
