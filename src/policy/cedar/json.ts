import { isRecord } from "../../core/collections.ts";
import { type Construction, constructionOf, isExtensionKind } from "./extensions.ts";
import { callFunction } from "./functions.ts";
import type { Type } from "./types.ts";
import {
  type CedarRecord,
  isTypeName,
  long,
  parseUid,
  typeOf,
  type Uid,
  uid,
  type Value,
} from "./values.ts";

export { parseJson, stringifyJson } from "./exact-json.ts";

/** cedar-wasm throws on JSON that is 126 deep, counting the call around the value. */
export const MAX_VALUE_DEPTH = 64;

/** JSON that is no Cedar value. The message follows its path: "is null, which Cedar lacks". */
export class ValueError extends Error {
  override name = "ValueError";
  /** From the outermost value in. */
  readonly path: (string | number)[] = [];
}

function refuse(message: string): never {
  throw new ValueError(message);
}

/** An entity from `Type::"id"`, `{ type, id }` or `{ __entity: { type, id } }`. */
export function readUid(json: unknown): Uid {
  const { type, id } = isRecord(json) ? (isRecord(json.__entity) ? json.__entity : json) : NEITHER;
  if (typeof type === "string" && typeof id === "string" && isTypeName(type)) return uid(type, id);
  const parsed = typeof json === "string" && parseUid(json);
  return parsed || refuse('must be an entity, such as Agent::"deployer"');
}
const NEITHER = { type: undefined, id: undefined };

function readNumber(json: number | bigint): Value {
  if (Number.isSafeInteger(json)) return json === 0 ? 0 : json;
  if (typeof json === "bigint") return long(json) ?? refuse("does not fit a 64-bit integer");
  if (Number.isInteger(json)) refuse("is too large to be read exactly");
  return refuse("is a fraction, which Cedar takes only as a decimal");
}

function isCall(json: unknown): json is { fn: string; arg?: unknown; args?: unknown[] } {
  return (
    isRecord(json) && typeof json.fn === "string" && ("arg" in json || Array.isArray(json.args))
  );
}

function call(name: string, args: Value[]): Value {
  return callFunction(name, args, (message) => refuse(`is not valid: ${message}`));
}

function readCall(json: { fn: string; arg?: unknown; args?: unknown[] }, depth: number): Value {
  const args = "arg" in json ? [json.arg] : (json.args ?? []);
  return call(
    json.fn,
    args.map((arg) => read(arg, undefined, depth + 1)),
  );
}

function child(json: unknown, type: Type | undefined, depth: number, key: string | number): Value {
  try {
    return read(json, type, depth + 1);
  } catch (error) {
    if (error instanceof ValueError) error.path.unshift(key);
    throw error;
  }
}

function readObject(json: Record<string, unknown>, type: Type | undefined, depth: number): Value {
  if (type?.kind === "entity") return readUid(json);
  const keys = Object.keys(json);
  // An escape is an object with that one key. Where the schema says record, it is none.
  if (type?.kind !== "record" && keys.length === 1) {
    const { __entity: entity, __extn: extension } = json;
    if (isRecord(entity) && typeof entity.type === "string" && typeof entity.id === "string") {
      return readUid(entity);
    }
    if (isCall(extension)) return readCall(extension, depth);
  }
  if (type && isExtensionKind(type.kind) && isCall(json)) return readCall(json, depth);
  const attrs = type?.kind === "record" ? type.attrs : undefined;
  const record: CedarRecord = new Map();
  for (const key of keys) record.set(key, child(json[key], attrs?.get(key)?.type, depth, key));
  return record;
}

function readUnchecked(json: unknown, type: Type | undefined, depth: number): Value {
  if (typeof json === "string") {
    if (!type || !isExtensionKind(type.kind)) return json;
    return call(type.kind === "ipaddr" ? "ip" : type.kind, [json]);
  }
  if (typeof json === "boolean") return json;
  if (typeof json === "number" || typeof json === "bigint") {
    if (type?.kind !== "decimal") return readNumber(json);
    refuse('is a number, but Cedar takes a decimal only as text in quotes, such as "12.5"');
  }
  if (depth >= MAX_VALUE_DEPTH) refuse(`is nested past the limit of ${MAX_VALUE_DEPTH} levels`);
  if (isRecord(json)) return readObject(json, type, depth);
  if (!Array.isArray(json)) refuse("is null, which Cedar has no value for");
  const element = type?.kind === "set" ? type.element : undefined;
  return json.map((item, index) => child(item, element, depth, index));
}

function read(json: unknown, type: Type | undefined, depth: number): Value {
  const value = readUnchecked(json, type, depth);
  if (!type) return value;
  if (typeOf(value) !== type.kind)
    refuse(`is a ${typeOf(value)}, where the schema has ${type.kind}`);
  if (type.kind === "entity" && (value as Uid).type !== type.name) {
    refuse(`is not of the schema's entity type ${type.name}`);
  }
  return value;
}

/**
 * A value from Cedar's JSON form. With a type, an entity or an extension value needs no escape,
 * and a value of another type is refused. Missing and extra attributes are let through.
 */
export function readValue(json: unknown, type?: Type): Value {
  return read(json, type, 0);
}

export function readContext(json: unknown, type?: Type): CedarRecord {
  const value = isRecord(json) ? read(json, type, 0) : undefined;
  return value instanceof Map ? value : refuse("must be a mapping");
}

function extensionJson({ fn, args }: Construction): unknown {
  const json = args.map((arg) => (typeof arg === "string" ? arg : extensionJson(arg)));
  return { __extn: json.length === 1 ? { fn, arg: json[0] } : { fn, args: json } };
}

/** Cedar's JSON form, with every escape spelt out. A Long beyond 2^53 stays a bigint. */
export function toJson(value: CedarRecord): Record<string, unknown>;
export function toJson(value: Value): unknown;
export function toJson(value: Value): unknown {
  if (typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map((item) => toJson(item));
  if (value instanceof Map) {
    return Object.fromEntries([...value].map(([name, item]) => [name, toJson(item)]));
  }
  if (value.kind === "entity") return { __entity: { type: value.type, id: value.id } };
  return extensionJson(constructionOf(value));
}
