import { isRecord } from "../../core/collections.ts";
import { type CedarRecord, long, type Quantity, typeOf, type Value } from "../cedar/values.ts";
import type { Dropped, Origin } from "./gateway.ts";

const MAX_DEPTH = 32;

/** Says why a value is lost. It returns nothing, so that `return drop(…)` reads as the result. */
export type Drop = (reason: string) => undefined;

/** Where gateways differ in turning JSON into Cedar's values. */
export interface DataRules {
  number(value: number | bigint, drop: Drop, origin: Origin): Value | undefined;
  dropsMixedLists?: boolean;
  maxDepth?: number;
}

export function asLong(value: number | bigint, drop: Drop): Value | undefined {
  if (typeof value === "number" && !Number.isInteger(value)) return drop("is a fraction");
  return long(BigInt(value)) ?? drop("does not fit 64 bits");
}

/** Cedar's decimal has four places. Further ones are cut off, and reported. */
export function asDecimal(value: number | bigint, drop: Drop): Quantity | undefined {
  if (!(Math.abs(Number(value)) < 2 ** 63 / 10_000)) return drop("is too large for a decimal");
  const text = Math.abs(Number(value)) < 1e-6 ? Number(value).toFixed(20) : String(value);
  const [whole = "", fraction = ""] = text.split(".");
  if (/[1-9]/.test(fraction.slice(4))) drop("has more than four decimal places");
  return { kind: "decimal", amount: BigInt(whole + fraction.slice(0, 4).padEnd(4, "0")) };
}

/** JSON as a Cedar value. No shape is special: `{"__entity": …}` is a record like any other. */
export function toValue(
  json: unknown,
  origin: Origin,
  rules: DataRules,
  dropped: Dropped[],
): Value | undefined {
  if (typeof json === "string" || typeof json === "boolean") return json;
  const drop: Drop = (reason) => void dropped.push({ origin, reason });
  if (typeof json === "number" || typeof json === "bigint") return rules.number(json, drop, origin);
  if (origin.length > (rules.maxDepth ?? MAX_DEPTH) + 1) return drop("is nested too deeply");
  if (isRecord(json)) return toRecord(json, origin, rules, dropped);
  if (!Array.isArray(json)) return drop("is null");
  const members = json
    .map((item, index) => toValue(item, [...origin, String(index)], rules, dropped))
    .filter((member) => member !== undefined);
  const mixed = members.length < json.length || new Set(members.map(typeOf)).size > 1;
  return mixed && rules.dropsMixedLists ? drop("is a list of mixed or dropped values") : members;
}

export function toRecord(
  json: Record<string, unknown>,
  origin: Origin,
  rules: DataRules,
  dropped: Dropped[],
): CedarRecord {
  const record: CedarRecord = new Map();
  for (const [name, item] of Object.entries(json)) {
    const value = toValue(item, [...origin, name], rules, dropped);
    if (value !== undefined) record.set(name, value);
  }
  return record;
}
