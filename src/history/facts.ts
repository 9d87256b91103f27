import type { AgentDetails } from "../core/evidence/agent.ts";
import type { GuardsRun } from "../core/evidence/guards.ts";
import type { MatrixDetails } from "../core/evidence/matrix.ts";
import type { PolicyDetails } from "../core/evidence/policy.ts";
import type { KindName, Run } from "../core/run.ts";

export const POLICY_VERSION = "policy version";

/** What trends keep of a run's details. */
export interface Facts {
  /** Whatever could explain a change of verdict, by the name that a flip gives it. */
  versions: Record<string, string | undefined>;
  /** Two runs that share this expect the same, however their results word it. */
  standard?: string;
  revocationMs?: number;
}

function revocationMs({ results }: GuardsRun): number | undefined {
  const windows = results.flatMap(({ evidence }) => evidence.refusedAfterMs ?? []);
  return windows.length > 0 ? Math.max(...windows) : undefined;
}

/** An imported or interrupted run may lack any of its details. */
const readers: Record<KindName, (run: never) => Facts> = {
  guards: (run: GuardsRun) => ({
    versions: { url: run.details.url },
    standard: "built in",
    revocationMs: revocationMs(run),
  }),
  agent: ({ details }: { details: Partial<AgentDetails> }) => ({
    versions: { cases: details.cases?.hash, adapter: details.adapter },
    standard: details.cases?.hash,
  }),
  policy: ({ details }: { details: Partial<PolicyDetails> }) => ({
    versions: { [POLICY_VERSION]: details.candidate?.hash },
  }),
  matrix: ({ details }: { details: Partial<MatrixDetails> }) => ({
    versions: { [POLICY_VERSION]: details.policyVersion, matrix: details.hash },
    standard: details.hash,
  }),
};

export function factsOf(run: Run): Facts {
  const facts = readers[run.kind](run as never);
  return { ...facts, versions: { ...facts.versions, commit: run.commit } };
}
