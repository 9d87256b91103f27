import type { AccountName } from "../../core/evidence/guards.ts";
import type { Operation } from "../openapi/model.ts";
import type { Missing } from "../probes/probe.ts";
import { isIdName } from "./names.ts";
import type { Ground, Resource } from "./resources.ts";
import { collectionOf, type Slot } from "./slots.ts";

/** An account has one of these already, and can seldom make another. */
const ACCOUNT_NOUN = /^(user|account|tenant)$/;

/** A POST to the collection, or else a write to an address that the caller names. */
function createOf({ routes }: Ground, slot: Slot): Operation | undefined {
  const named = isIdName(slot.names.at(-1) ?? "") ? [] : routes.at(slot.shape);
  const deletable = named.some(({ method }) => method === "DELETE");
  return (
    routes.at(collectionOf(slot)).find(({ method }) => method === "POST") ??
    named.find(({ method }) => deletable && (method === "PUT" || method === "POST"))
  );
}

function requestsHint({ target }: Operation, part: "params" | "body", name: string): string {
  return `requests: [{ operation: "${target}", ${part}: { ${name}: VALUE } }]`;
}

export function lackOfValue(operation: Operation, name: string, part: "params" | "body"): Missing {
  return {
    reason: `no value for "${name}" that belongs to a probe account or the config`,
    hint: requestsHint(operation, part, name),
  };
}

export function lackOfObject(
  ground: Ground,
  operation: Operation,
  slot: Slot,
  name: string,
): Missing {
  const isItem = collectionOf(slot) !== slot.shape;
  const create = ACCOUNT_NOUN.test(slot.nouns.at(-1) ?? "") ? undefined : createOf(ground, slot);
  let hint = `accounts.a.owns and accounts.b.owns: ["${slot.path}"], each with its own ids`;
  if (create) hint = `fixtures: [{ create: "${create.target}" }]`;
  if (!isItem) hint = requestsHint(operation, "params", name);
  return { reason: `no fixture of this kind (${slot.path}) in account A or account B`, hint };
}

export function lackInAccount(resource: Resource, account: AccountName, why?: string): Missing {
  const { fixture, slot } = resource;
  const reason = `no fixture of this kind in account ${account.toUpperCase()}`;
  return {
    reason: why ? `${reason}: ${why}` : reason,
    hint: fixture
      ? `fixtures[${fixture.index}]: check its body, params and id`
      : `accounts.${account}.owns: ["${slot?.path}"], with its own ids`,
  };
}
