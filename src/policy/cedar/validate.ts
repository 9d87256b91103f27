import type * as Cedar from "@cedar-policy/cedar-wasm/nodejs";
import { throwAll } from "../../core/errors.ts";
import type { Rule } from "./ast.ts";
import type { Request } from "./request.ts";
import { policySetJson, requestJson } from "./to-wasm.ts";
import type { Schema } from "./types.ts";
import { problemsIn, withCedar } from "./wasm.ts";

const MAX_PROBLEMS = 10;

/** Throws what Cedar's strict validator finds, each with its file, line and column. */
export function validateRules(rules: readonly Rule[], schema: Schema): void {
  const origin = { file: schema.file };
  const call = { schema: schema.source as Cedar.Schema, policies: policySetJson(rules) };
  const answer = withCedar((cedar) => cedar.validate(call), origin);
  if (answer.type === "failure") {
    throwAll(problemsIn(answer.errors, schema.text, origin));
    return;
  }
  const problems = answer.validationErrors
    .map(({ policyId, error }) => ({ index: Number(policyId.replace("t", "")), error }))
    .sort((a, b) => a.index - b.index)
    .slice(0, MAX_PROBLEMS)
    .flatMap(({ index, error }) => {
      const rule = rules[index];
      return rule ? problemsIn([error], rule.text, rule) : [];
    });
  throwAll(problems);
}

/** Why Cedar would refuse this request under the schema, if it would. */
export function checkRequest(request: Request, schema: Schema): string | undefined {
  const call = { ...requestJson(request), policies: {}, entities: [], validateRequest: true };
  const answer = withCedar((cedar) =>
    cedar.isAuthorized({ ...call, schema: schema.source as Cedar.Schema }),
  );
  return answer.type === "failure" ? answer.errors[0]?.message : undefined;
}
