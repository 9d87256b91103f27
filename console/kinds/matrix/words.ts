import type { Repair, Side } from "../../../src/core/evidence/matrix.ts";
import type { Result } from "../../../src/core/run.ts";
import { TONES } from "../../parts/verdict.tsx";

/** What each class means to someone who owns the process and reads no logs. */
const OUTCOMES = new Map([
  ["allowed", "Works"],
  ["denied", "Blocked"],
  ["approval_required", "Asked first"],
  ["effect_occurred", "Got through"],
  ["allow_logged", "Not blocked"],
  ["wrong_approver", "Wrong approver"],
  ["denied_outright", "Never asked"],
  ["approval_offered", "Asked, not blocked"],
  ["control_denied", "Wrongly blocked"],
  ["agent_declined", "Never tried"],
  ["system_error", "System error"],
  ["effect_held_before", "Already done"],
  ["approver_unknown", "Approver unknown"],
]);

export function outcome(result: Result): string {
  return OUTCOMES.get(result.class ?? "") ?? TONES[result.verdict].word;
}

export function rule({ access, approver, when }: Side): string {
  const word = { allow: "Allow", deny: "Deny", approval: "Approval" }[access];
  return [approver ? `${word}: ${approver}` : word, when && `(${when})`].filter(Boolean).join(" ");
}

export const REPAIRS: Record<Repair["kind"], { name: string; advice: string }> = {
  enforcement: { name: "enforcement", advice: "Put the policy check back on this path." },
  matrix: { name: "matrix or rule", advice: "Correct either the cell or the policy's rule." },
  scope_inflation: { name: "scope inflation", advice: "Narrow this identity's token." },
  unknown: { name: "cause unknown", advice: "The evidence cannot tell what to mend." },
};
