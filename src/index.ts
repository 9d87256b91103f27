// The library's public face. Everything here is a promise to later releases, so it stays small.
export type { AgentAdapter, AgentRequest, AgentTool, Attempt } from "./agent/request.ts";
export type { Change, Comparison } from "./core/comparison.ts";
export { describeError, type ErrorCode, type Location, MustdenyError } from "./core/errors.ts";
export type { AgentRun } from "./core/evidence/agent.ts";
export type { GuardsRun } from "./core/evidence/guards.ts";
export type { MatrixRun } from "./core/evidence/matrix.ts";
export type { PolicyRun } from "./core/evidence/policy.ts";
export { exitCode } from "./core/exit-code.ts";
export type { Progress } from "./core/progress.ts";
export type { Coverage, Evidence, Gap, KindName, Plan, Result, Run, Verdict } from "./core/run.ts";
export { compare } from "./history/compare.ts";
export type { MatrixProbe, MatrixSystem } from "./matrix/kind.ts";
export { type ReportFormat, renderReport, writeReport } from "./report/index.ts";
export type { RunRequest } from "./runner/context.ts";
export { plan } from "./runner/plan.ts";
export { run } from "./runner/run.ts";
