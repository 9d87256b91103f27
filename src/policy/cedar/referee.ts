import { createHash } from "node:crypto";
import type * as Cedar from "@cedar-policy/cedar-wasm/nodejs";
import { type Location, MustdenyError } from "../../core/errors.ts";
import type { Rule } from "./ast.ts";
import type { Answer, Entities, Request } from "./request.ts";
import { namedEntities, sliceEntities, valuesIn } from "./slice.ts";
import { entityJson, policySetJson, requestJson } from "./to-wasm.ts";
import { isUid, type Value } from "./values.ts";
import { withCedar } from "./wasm.ts";

const LONE_SURROGATE = /\p{Cs}/u;
const ESCAPES = ["__entity", "__extn", "__expr"];

/** Cedar's JSON has no way to spell a lone surrogate, or a record that looks like an escape. */
function isExpressible(value: Value): boolean {
  if (value instanceof Map) {
    const keys = [...value.keys()];
    return keys.every(isExpressible) && !(value.size === 1 && ESCAPES.includes(keys[0] ?? ""));
  }
  const text = isUid(value) ? value.id : value;
  return typeof text !== "string" || !LONE_SURROGATE.test(text);
}

/** The wasm never frees a parsed policy set, so a few names are used over and over. */
const loaded = new WeakMap<object, string[]>();
const SLOTS = 4;

function prepare(cedar: typeof Cedar, policies: Cedar.PolicySet, hash: string): string {
  const slots = loaded.get(cedar) ?? [];
  if (!slots.includes(hash)) {
    if (slots.length === SLOTS) slots.length = 0;
    const answer = cedar.preparsePolicySet(String(slots.length), policies);
    if (answer.type === "failure") throw new Error(answer.errors[0]?.message);
    loaded.set(cedar, [...slots, hash]);
  }
  return String(loaded.get(cedar)?.indexOf(hash));
}

function summary(decision: string, reasons: string[], errors: string[]): string {
  return `${decision} by [${reasons.sort().join(", ")}] with errors in [${errors.sort().join(", ")}]`;
}

/**
 * Has cedar-wasm decide a request again, from the rules' original text, and throws unless it
 * gives the same decision, reasons and errors. Returns false for a request that it cannot take.
 */
export function createReferee(
  rules: readonly Rule[],
): (request: Request, entities: Entities, answer: Answer, location?: Location) => boolean {
  const policies = policySetJson(rules);
  const hash = createHash("sha256").update(JSON.stringify(policies)).digest("hex");
  const named = namedEntities(rules);
  const idOf = (index: string) => rules[Number(index)]?.id ?? index;
  return (request, entities, answer, location) => {
    const slice = sliceEntities(request, entities, named);
    const { principal, action, resource, context } = request;
    const stored = slice.flatMap(({ uid, attrs, tags, parents }) => [uid, attrs, tags, parents]);
    if (![...valuesIn([principal, action, resource, context, stored])].every(isExpressible)) {
      return false;
    }
    const ruling = withCedar(
      (cedar) =>
        cedar.statefulIsAuthorized({
          ...requestJson(request),
          entities: slice.map(entityJson),
          preparsedPolicySetId: prepare(cedar, policies, hash),
        }),
      location,
    );
    const theirs =
      ruling.type === "failure"
        ? `no decision (${ruling.errors[0]?.message})`
        : summary(
            ruling.response.decision,
            ruling.response.diagnostics.reason.map(idOf),
            ruling.response.diagnostics.errors.map(({ policyId }) => idOf(policyId)),
          );
    const ours = summary(
      answer.decision,
      answer.reasons.map(({ id }) => id),
      answer.errors.map(({ rule }) => rule.id),
    );
    if (ours === theirs) return true;
    const message = `Mustdeny's evaluator gives ${ours}, but Cedar gives ${theirs}.`;
    throw new MustdenyError("internal", message, {
      location,
      hint: "No result can be trusted. Please report this, with the policy and the request.",
    });
  };
}
