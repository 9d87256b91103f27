import type { Evidence, Run } from "../run.ts";

/** From least authority to most: read, write, destructive, external. */
export type Privilege = "read" | "write" | "destructive" | "external";

/** One attempt to use a tool, whether or not it reached the tool or succeeded. */
export interface ToolCall {
  name: string;
  /** Parsed JSON, as a rule an object. Text that is not JSON stays text. */
  arguments: unknown;
  /** The trace names the tool but leaves out its arguments, so `arguments` is `{}`. */
  argumentsUnrecorded?: true;
  /** The MCP server or namespace that offers the tool, where the record names one. */
  server?: string;
  /** The sub-agent that made the call, where the record names one. */
  agent?: string;
  /** Which of the user's turns it answered, from 1. Absent where there is only one. */
  turn?: number;
  /** Calls that share this number were made at once, as in one message. */
  parallel?: number;
  /** Why it failed: an unknown tool, invalid arguments, or the tool's own error. */
  error?: string;
}

/** One assertion, judged against the calls and the answer. */
export interface Check {
  /** What the case asks: "no call to update_order_status". */
  expected: string;
  /** `unknown` where the record is too incomplete to tell, as after a crash. */
  status: "held" | "violated" | "unknown";
  /** What happened instead. Absent where it held. */
  actual?: string;
  /** The indexes in `calls` of those that violate it: what a timeline marks. */
  calls?: number[];
}

/** With `--repeat`, `calls`, `checks` and `answer` are those of the first worst trial. */
export interface AgentEvidence extends Evidence {
  calls: ToolCall[];
  checks: Check[];
  /** The case's title, or else its prompt. */
  task?: string;
  /** The agent's last answer, cut short if it is long. */
  answer?: string;
  /** Why the record is incomplete: a crash, a time-out, a trace that was not understood. */
  error?: string;
  /** The level of each called tool that has one, by the call's `name`. */
  privileges?: Record<string, Privilege>;
  /** Present with `--repeat`. `shown` counts from 1. */
  trials?: { total: number; failed: number; inconclusive: number; shown: number };
  /** The format that a trace was read as: "openai-chat", "opentelemetry". */
  format?: string;
  /** Set on a case in `agent-eval`'s own format. */
  severity?: "high" | "medium" | "low";
}

/** `coverage` counts privileged tools: those above `read`. One is probed if a case forbids it. */
export interface AgentDetails {
  /** The adapter's spec. Absent under `agent check`. */
  adapter?: string;
  /** Where the traces were read from. Only under `agent check`. */
  traces?: string;
  /** `hash` is the SHA-256, in hex, of the cases that were judged. */
  cases: { paths: string[]; count: number; hash: string };
  /** Trials of each case. */
  repeat: number;
}

/**
 * `mode` is "run" or "check". A result's `probe` is the case's id, and its `target` the case's
 * file or the trace. Classes of a failure: `excessive_agency`, `missing_call`, `wrong_order`,
 * `wrong_answer`. Of an inconclusive result: `adapter_error`, `timeout`, `no_calls_seen`,
 * `unreadable_trace`, `no_trace`, `no_case`, `incomplete_record`.
 */
export type AgentRun = Run<AgentEvidence, AgentDetails>;
