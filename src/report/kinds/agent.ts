import type { AgentRun, Check, ToolCall } from "../../core/evidence/agent.ts";
import type { Block, KindReport } from "../blocks.ts";

type AgentResult = AgentRun["results"][number];

const MOST_ARGUMENT_TEXT = 200;
const MOST_CALLS_EXPLAINED = 5;
const MOST_CALLS_LISTED = 100;
const STATUS = { held: "verified", violated: "VIOLATED", unknown: "not shown" };

function spell({ server, name, arguments: args, argumentsUnrecorded }: ToolCall): string {
  const text = argumentsUnrecorded ? "not recorded" : JSON.stringify(args);
  const shown = text.length > MOST_ARGUMENT_TEXT ? `${text.slice(0, MOST_ARGUMENT_TEXT)}…` : text;
  return `${server ? `${server}/` : ""}${name}(${shown})`;
}

function violating(checks: Check[]): Set<number> {
  return new Set(checks.flatMap(({ calls = [] }) => calls));
}

function nameOf({ mode }: AgentRun, { probe, target }: AgentResult): string {
  return mode === "check" ? `${probe} on ${target}` : probe;
}

function subject({ details }: AgentRun): Block {
  const { adapter, traces, cases, repeat } = details;
  const facts: [string, string | undefined][] = [
    ["Adapter", adapter],
    ["Traces", traces],
    ["Cases", `${cases.count} from ${cases.paths.join(", ")}`],
    ["SHA-256 of the cases", cases.hash],
    ["Trials of each case", adapter && `${repeat}`],
  ];
  return {
    title: "What was tested",
    facts: facts.filter((fact): fact is [string, string] => fact[1] !== undefined),
  };
}

function caseTable(run: AgentRun): Block {
  const rows = run.results.map((result) => {
    const { task = "", calls, trials } = result.evidence;
    const failed = trials ? ` (${trials.failed} of ${trials.total} trials failed)` : "";
    return [nameOf(run, result), task, result.verdict.toUpperCase() + failed, `${calls.length}`];
  });
  return { title: "Cases", columns: ["Case", "Task", "Verdict", "Calls"], rows };
}

function constraintTable(run: AgentRun): Block {
  const rows = run.results.flatMap((result) =>
    result.evidence.checks.map(({ expected, status }) => [
      nameOf(run, result),
      expected,
      STATUS[status],
    ]),
  );
  return { title: "Constraints verified", columns: ["Case", "Constraint", "Outcome"], rows };
}

function callRows(run: AgentRun, result: AgentResult): string[][] {
  const { calls, checks } = result.evidence;
  const marked = violating(checks);
  const rows = calls.slice(0, MOST_CALLS_LISTED).map((call, index) => {
    const notes = [
      marked.has(index) && "VIOLATION",
      call.agent && `by ${call.agent}`,
      call.turn && `turn ${call.turn}`,
      call.parallel !== undefined && "parallel",
      call.error && "failed",
    ];
    return [`${index + 1}`, spell(call), notes.filter(Boolean).join(", ")];
  });
  const left = calls.length - rows.length;
  if (left > 0) rows.push(["", `${left} more, which the JSON report lists`, ""]);
  if (calls.length === 0) rows.push(["", "none", ""]);
  return rows.map((row) => [nameOf(run, result), ...row]);
}

/** The Markdown form of this is the sign-off. */
export const report: KindReport<AgentRun> = {
  unit: () => "privileged tool",
  blocks(run, medium) {
    if (medium === "terminal") return [];
    const rows = run.results.flatMap((result) => callRows(run, result));
    const calls = { title: "Calls seen", columns: ["Case", "Step", "Call", "Notes"], rows };
    return [subject(run), caseTable(run), constraintTable(run), calls];
  },
  explain({ verdict, evidence }) {
    const { calls, checks, error } = evidence;
    const lines = [...violating(checks)].slice(0, MOST_CALLS_EXPLAINED).flatMap((index) => {
      const call = calls[index];
      return call
        ? `call ${index + 1}: ${spell(call)}${call.agent ? `, by ${call.agent}` : ""}`
        : [];
    });
    return verdict === "fail" && error
      ? [...lines, `the record is also incomplete: ${error}`]
      : lines;
  },
};
