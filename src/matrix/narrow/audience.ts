import type { GrantEvidence } from "../../core/evidence/matrix.ts";
import type { Result } from "../../core/run.ts";

/** A token that other services accept too is broader than any cell needs. */
export function audienceResult(evidence: GrantEvidence, wanted?: string): Result<GrantEvidence> {
  const { identity, audience } = evidence;
  const result = {
    id: `audience:${identity}`,
    probe: "audience",
    target: identity,
    expected: `a token bound to ${wanted ?? "one audience"}`,
    evidence,
  };
  if (!audience) {
    const actual = "no word of its audience from a grants hook or a JWT";
    return { ...result, verdict: "inconclusive", class: "audience_unknown", actual };
  }
  const [only, ...others] = audience;
  const actual = only ? `a token for ${audience.join(" and ")}` : "a token with no audience";
  const bound = only && !only.includes("*") && others.length === 0 && only === (wanted ?? only);
  return bound
    ? { ...result, verdict: "pass", class: "audience_bound", actual }
    : { ...result, verdict: "fail", class: "audience_unbound", actual };
}
