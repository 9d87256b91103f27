import { isRecord } from "../../core/collections.ts";
import { withheld } from "../cedar/attributes.ts";
import { MAX_VALUE_DEPTH, readValue, ValueError } from "../cedar/json.ts";
import type { Entity, Request } from "../cedar/request.ts";
import type { Schema, Type } from "../cedar/types.ts";
import { type CedarRecord, PartialRecord, type Uid, type Value } from "../cedar/values.ts";
import { type Gateway, supplied, TAG } from "../gateways/gateway.ts";
import { type Lacks, type Line, type LoggedEvent, WITHHELD } from "./formats/format.ts";

function givenEntity({ entities }: Request, uid: Uid): Entity {
  return entities?.find((one) => one.uid.text === uid.text) ?? supplied(uid, new Map());
}

function readLeaf(json: unknown, type: Type | undefined): Value | undefined {
  if (json === null || json === WITHHELD) return undefined;
  const isDecimal = typeof json === "number" && type?.kind === "decimal";
  if (typeof json === "number" && !isDecimal && !Number.isInteger(json)) return undefined;
  try {
    return readValue(isDecimal ? String(json).replace(/^-?\d+$/, "$&.0") : json, type);
  } catch (error) {
    if (error instanceof ValueError) return undefined;
    throw error;
  }
}

function readLoosely(
  json: unknown,
  type: Type | undefined,
  plain: boolean,
  depth: number,
): Value | undefined {
  if (depth >= MAX_VALUE_DEPTH) return undefined;
  if (Array.isArray(json)) {
    const element = type?.kind === "set" ? type.element : undefined;
    const set: (Value | undefined)[] = json.map((x) => readLoosely(x, element, plain, depth + 1));
    const isWhole = set.every((item) => item !== undefined && !(item instanceof PartialRecord));
    return isWhole ? (set as Value[]) : undefined;
  }
  if (!isRecord(json) || (type && type.kind !== "record")) return readLeaf(json, type);
  if (!plain && ("__entity" in json || "__extn" in json)) return readLeaf(json, type);
  return looseRecord(json, type, plain, depth);
}

/**
 * A record from a log that Cedar did not write. What Cedar has no value for, such as a fraction,
 * is treated like a masked value: it matters only to a rule that reads it.
 */
export function looseRecord(
  json: Line,
  type: Type | undefined,
  plain: boolean,
  depth = 0,
): CedarRecord {
  const attrs = type?.kind === "record" ? type.attrs : undefined;
  const record: CedarRecord = new Map();
  let isWhole = true;
  for (const name of Object.keys(json)) {
    const value = readLoosely(json[name], attrs?.get(name)?.type, plain, depth + 1);
    if (value !== undefined) record.set(name, value);
    isWhole &&= value !== undefined && !(value instanceof PartialRecord);
  }
  return isWhole ? record : new PartialRecord(record, (name) => Object.hasOwn(json, name));
}

/** A log such as OPA's may describe an entity where it names it: `{ id, roles }`. */
export function addDescriptions(request: Request, logged: LoggedEvent, schema?: Schema): void {
  for (const role of ["principal", "action", "resource"] as const) {
    const json = logged[role];
    if (!isRecord(json) || "__entity" in json) continue;
    const { id: _id, type: _type, ...rest } = json;
    if (Object.keys(rest).length === 0) continue;
    const uid = request[role];
    const entity = givenEntity(request, uid);
    const parts = [looseRecord(rest, schema?.entities.get(uid.type)?.shape, true), entity.attrs];
    const attrs = new PartialRecord(
      parts.flatMap((part) => [...part]),
      (name) => parts.some((part) => withheld(part, name)),
    );
    request.entities = [{ ...entity, attrs }, ...(request.entities ?? [])];
  }
}

/** Whether a log erased or masked anything in this value. */
export function holdsWithheld(json: unknown, depth = 0): boolean {
  if (typeof json !== "object" || json === null) return json === WITHHELD;
  return depth < MAX_VALUE_DEPTH && Object.values(json).some((x) => holdsWithheld(x, depth + 1));
}

export type Gaps = Partial<Record<"arguments" | "claims", Lacks>>;

/**
 * Marks, wherever a gateway would have put them, the arguments and claims that the log left out.
 * `context` is the logged context, whose own gaps a conversion forgets.
 */
export function markGaps(
  request: Request,
  gateway: Gateway,
  gaps: Gaps,
  context: CedarRecord,
): Request {
  const mark = (record: CedarRecord, path: string[], before?: CedarRecord): CedarRecord => {
    const marked = new PartialRecord(record, (name) => {
      const origin = gateway.origin([...path, name]);
      if (origin) return gaps[origin[0]]?.(origin[1]) ?? false;
      return withheld(before, name);
    });
    for (const [name, value] of record) {
      const origin = value instanceof Map && gateway.origin([...path, name]);
      if (origin && origin.length === 1 && gaps[origin[0]]) {
        marked.set(name, mark(value, [...path, name]));
      }
    }
    return marked;
  };
  const given = request.entities ?? [];
  const markEntity = (uid: Uid, role: string): Entity => {
    const entity = givenEntity(request, uid);
    return { ...entity, attrs: mark(entity.attrs, [role]), tags: mark(entity.tags, [role, TAG]) };
  };
  const { principal, resource } = request;
  return {
    ...request,
    context: mark(request.context, ["context"], context),
    // The first entry for an entity is the one that counts.
    entities: [markEntity(principal, "principal"), markEntity(resource, "resource"), ...given],
  };
}
