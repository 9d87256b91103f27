import type { PolicyCase } from "../../core/evidence/policy.ts";
import type { Verdict } from "../../core/run.ts";
import type { Answer } from "../cedar/request.ts";
import { skippedForbids } from "../ruling.ts";

/** What `decidedBy` says for a request that no rule matches. */
export const DEFAULT_DENY = "default-deny";

export function judge(
  { expect, decidedBy }: Pick<PolicyCase, "expect" | "decidedBy">,
  answer: Answer,
): { verdict: Verdict; class?: string } {
  const { decision, reasons, errors } = answer;
  if (decision !== expect) return { verdict: "fail", class: `unexpected_${decision}` };
  const deciders = reasons.flatMap(({ id, name }) => [id, name]);
  if (reasons.length === 0 && errors.length === 0) deciders.push(DEFAULT_DENY);
  if (decidedBy !== undefined && !deciders.includes(decidedBy)) {
    return { verdict: "fail", class: "wrong_rule" };
  }
  if (skippedForbids(answer).length > 0)
    return { verdict: "inconclusive", class: "forbid_skipped" };
  return { verdict: "pass" };
}

export function passes(written: PolicyCase, answer: Answer): boolean {
  return judge(written, answer).verdict === "pass";
}
