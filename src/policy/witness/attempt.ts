import type { PolicyRequest } from "../../core/evidence/policy.ts";
import { toJson } from "../cedar/json.ts";
import type { Request } from "../cedar/request.ts";
import { contextType, type Type } from "../cedar/schema.ts";
import { type CedarRecord, isUid, typeOf, type Uid, uid, type Value } from "../cedar/values.ts";
import { TAG } from "../gateways/gateway.ts";
import { knownEntities } from "../requests.ts";
import type { HeadVariable } from "../rules.ts";
import type { Setup } from "../setup.ts";
import { OTHER } from "./values.ts";

/** All that a caller can choose. Stored entities are no part of it: a witness takes them as they are. */
export interface Choices extends Record<HeadVariable, Uid> {
  context: CedarRecord;
  arguments: CedarRecord;
  claims: CedarRecord;
}

/** A request on its way to becoming a witness. */
export interface Attempt {
  choices: Choices;
  /** What the evaluator would receive. */
  request: Request;
}

function plainJson(value: Value): unknown {
  if (typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map(plainJson);
  if (value instanceof Map) return plainRecord(value) ?? {};
  return value.kind === "decimal" ? Number(value.amount) / 10_000 : null;
}

function plainRecord(record: CedarRecord): Record<string, unknown> | undefined {
  if (record.size === 0) return undefined;
  return Object.fromEntries([...record].map(([name, value]) => [name, plainJson(value)]));
}

/** An entity of this type: one that exists, if any does. */
export function someEntity(setup: Setup, type: string): Uid {
  for (const known of knownEntities(setup).values()) if (known.type === type) return known;
  return uid(type, setup.schema?.entities.get(type)?.ids?.[0] ?? OTHER);
}

/** `value` as far as it has the schema's type, with plain values in place of the rest. */
function conform(setup: Setup, value: Value | undefined, type: Type): Value {
  if (type.kind === "record") {
    const held: CedarRecord = value instanceof Map ? value : new Map();
    const wanted = [...type.attrs].filter(([name, { required }]) => required || held.has(name));
    return new Map(wanted.map(([name, attr]) => [name, conform(setup, held.get(name), attr.type)]));
  }
  if (type.kind === "set") {
    return Array.isArray(value) ? value.map((item) => conform(setup, item, type.element)) : [];
  }
  if (type.kind === "entity") {
    return isUid(value) && value.type === type.name ? value : someEntity(setup, type.name);
  }
  if (value !== undefined && typeOf(value) === type.kind) return value;
  if (type.kind === "ipaddr") return { kind: "ipaddr", bits: 32, address: 0xc0000201n, prefix: 32 };
  if (type.kind === "bool") return false;
  if (type.kind === "long") return 0;
  return type.kind === "string" ? OTHER : { kind: type.kind, amount: 0n };
}

export function attempt(setup: Setup, chosen: Choices): Attempt {
  const { gateway, schema } = setup;
  const type = schema && contextType(schema, chosen.action);
  const context = type ? (conform(setup, chosen.context, type) as CedarRecord) : chosen.context;
  const choices = { ...chosen, context };
  const call = { arguments: plainRecord(chosen.arguments), claims: plainRecord(chosen.claims) };
  return { choices, request: gateway.convert({ ...choices, ...call }, schema).request };
}

function withValue(
  record: CedarRecord,
  [name = "", ...rest]: string[],
  value?: Value,
): CedarRecord {
  const copy = new Map(record);
  const inner = record.get(name);
  if (rest.length > 0)
    return copy.set(name, withValue(inner instanceof Map ? inner : new Map(), rest, value));
  if (value === undefined) copy.delete(name);
  else copy.set(name, value);
  return copy;
}

/** Sets the value at a path that a rule reads, or removes it. Nothing if a caller cannot choose it. */
export function setterFor(setup: Setup, from: Attempt, path: string[]) {
  const { gateway, config, schema } = setup;
  const [variable, ...steps] = path;
  // Where the context is written as it stands, a witness is plainer, and a schema can shape it.
  const direct = variable === "context" && (config.gateway === "cedar" || schema);
  const origin = direct ? undefined : gateway.origin(path);
  if (!origin && (variable !== "context" || steps.length === 0 || steps.includes(TAG)))
    return undefined;
  const [part, ...keys] = origin ?? (["context", ...steps] as const);
  return (value?: Value): Attempt => {
    const whole = value instanceof Map && value.size > 0 ? value : new Map([[OTHER, OTHER]]);
    const emptied = value === undefined ? new Map() : whole;
    const record = keys.length > 0 ? withValue(from.choices[part], keys, value) : emptied;
    return attempt(setup, { ...from.choices, [part]: record });
  };
}

/** The request as a cases file would hold it. */
export function written({ choices }: Attempt): PolicyRequest {
  const [args, claims] = [plainRecord(choices.arguments), plainRecord(choices.claims)];
  return {
    principal: choices.principal.text,
    action: choices.action.text,
    resource: choices.resource.text,
    context: toJson(choices.context),
    ...(args && { arguments: args }),
    ...(claims && { claims }),
  };
}
