import pMap from "p-map";
import type { RunContext } from "../project/kind.ts";
import type { Adapter } from "./adapters/adapter.ts";
import type { Case } from "./cases/case.ts";
import type { Settings } from "./config.ts";
import { judge } from "./judge.ts";
import { startMockServer } from "./mcp-server.ts";
import type { Fault, Recording } from "./recording.ts";
import { type AgentResult, resultOf } from "./result.ts";
import { runTrial, type Stage } from "./trial.ts";

const DEFAULT_CONCURRENCY = 8;
const INTERRUPTED: Fault = { class: "incomplete_record", message: "the run was interrupted" };

/** Runs every trial of every case, closes the adapter, and only then judges. */
export async function runCases(
  cases: Case[],
  adapter: Adapter,
  settings: Settings,
  { signal, progress, secrets }: RunContext,
): Promise<{ results: AgentResult[]; unproven?: string[] }> {
  const { repeat, timeout } = settings;
  // Adapters written for agent-eval have only ever been called one at a time.
  const serial = cases.some(({ severity }) => severity);
  const concurrency = settings.concurrency ?? (serial ? 1 : DEFAULT_CONCURRENCY);
  const stage: Stage = { adapter, timeout, mocks: await startMockServer(), active: new Set() };
  const jobs = cases.flatMap((testCase) => Array<Case>(repeat).fill(testCase));
  let disturbance: string | undefined;
  let done = 0;

  /** The recordings of one trial: two, if it lost its process and was tried again by itself. */
  async function attempt(testCase: Case): Promise<Recording[]> {
    if (signal.aborted) return [];
    const first = await runTrial(testCase, stage);
    disturbance ??= first.disturbance;
    const again = first.disturbance && !signal.aborted && (await runTrial(testCase, stage, true));
    progress({ phase: "cases", done: ++done, total: jobs.length });
    return again ? [first.recording, again.recording] : [first.recording];
  }

  const interrupt = () => {
    for (const session of stage.active) session.fail(INTERRUPTED);
  };
  signal.addEventListener("abort", interrupt);
  const trials = await pMap(jobs, attempt, { concurrency }).finally(async () => {
    signal.removeEventListener("abort", interrupt);
    await adapter.close?.();
    stage.mocks.close();
  });

  const results = cases.flatMap((testCase, index) => {
    const own = trials.slice(index * repeat, (index + 1) * repeat);
    if (own.every((recordings) => recordings.length === 0)) return [];
    const judgements = own.map((recordings) => {
      const tries = recordings.map((recording) => judge(testCase, recording));
      const decisive = tries.find(({ verdict }) => verdict === "fail") ?? tries.at(-1);
      return decisive ?? judge(testCase, { calls: [], answers: [], fault: INTERRUPTED });
    });
    return resultOf(testCase, judgements, secrets);
  });
  if (!disturbance || results.some(({ verdict }) => verdict !== "pass")) return { results };
  const reason = `The adapter failed once (${disturbance}), and no case did so again by itself.`;
  return { results, unproven: [reason] };
}
