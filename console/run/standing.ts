import { exitCode } from "../../src/core/exit-code.ts";
import type { KindName, Run, Verdict } from "../../src/core/run.ts";

export const KIND_WORDS: Record<KindName, { name: string; question: string }> = {
  guards: { name: "API guards", question: "Does every route refuse what it should?" },
  agent: { name: "Agent", question: "Does the agent keep to the tools that its task needs?" },
  policy: { name: "Policy", question: "Does the policy decide as intended?" },
  matrix: { name: "Scope matrix", question: "Is an agent stopped one step outside its scope?" },
};

export function runName({ kind, mode }: Pick<Run, "kind" | "mode">): string {
  const { name } = KIND_WORDS[kind];
  return mode && mode !== "run" ? `${name} ${mode}` : name;
}

export interface Standing {
  tone: Verdict;
  word: string;
}

export const STANDINGS = {
  0: { tone: "pass", word: "Passed" },
  1: { tone: "fail", word: "Failed" },
  3: { tone: "inconclusive", word: "Not proven" },
} as const;

/** The exit code, in words. */
export function standing(...runs: Run[]): Standing {
  const code = exitCode(...runs);
  const judgedByChange = code === 0 && runs.some(({ baseline }) => baseline);
  return judgedByChange ? { tone: "pass", word: "No worse" } : STANDINGS[code];
}
