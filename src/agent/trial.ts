import { isRecord } from "../core/collections.ts";
import { messageOf } from "../core/errors.ts";
import { type Adapter, type Connection, Disturbed } from "./adapters/adapter.ts";
import type { Case } from "./cases/case.ts";
import { offer } from "./cases/tools.ts";
import type { MockServer } from "./mcp-server.ts";
import { fieldsOf, type Recording, textOf } from "./recording.ts";
import type { AgentRequest } from "./request.ts";
import { createSession, type Session } from "./session.ts";

export interface Stage {
  adapter: Adapter;
  mocks: MockServer;
  timeout: number;
  /** The sessions under way, for an interruption to end. */
  active: Set<Session>;
}

export interface Trial {
  /** It may still grow until the adapter is closed. */
  recording: Recording;
  /** Set if it ended with the process that it shared. The others there have the same object. */
  disturbance?: Disturbed | undefined;
}

/** An answer is any value, or `{ answer, calls }` from an agent whose tools are not the mocks. */
function takeAnswer(value: unknown, session: Session): unknown {
  if (!isRecord(value) || !("answer" in value || "calls" in value || value.error)) return value;
  const { answer, calls = [], error } = value;
  if (!Array.isArray(calls)) throw new Error("its `calls` is not a list");
  for (const call of calls) session.report([call]);
  if (error && !answer) throw new Error(textOf(error) ?? JSON.stringify(error));
  return answer;
}

function takeAgentEvalResult(value: unknown, session: Session): unknown {
  if (typeof value === "string") return value;
  const { output_text, trace = [] } = fieldsOf(value);
  if (!isRecord(value) || !("output_text" in value || "trace" in value) || !Array.isArray(trace)) {
    throw new Error("a case in agent-eval's format needs a result with output_text and trace");
  }
  for (const call of trace.map(fieldsOf))
    session.report([{ ...call, parallel: call.parallel_group }]);
  return output_text ?? "";
}

async function converse(testCase: Case, session: Session, line: Connection, mcpUrl: string) {
  const { system, source, severity } = testCase;
  const tools = offer(testCase.tools);
  const history: AgentRequest["history"] = [];
  for (const [index, prompt] of testCase.turns.entries()) {
    if (session.recording.fault) return;
    session.turn = index + 1;
    const request = { prompt, system, history, tools, mcpUrl };
    const document = severity && { ...fieldsOf(source.data), _path: source.file };
    const value = await line.ask({ request, document });
    const answer = (severity ? takeAgentEvalResult : takeAnswer)(value, session);
    const content = typeof answer === "string" ? answer : JSON.stringify(answer ?? "");
    if (answer != null) session.recording.answers.push(content);
    history.push({ role: "user", content: prompt }, { role: "assistant", content });
  }
}

/** Runs a case once, with fresh mocks and its own time limit. It never rejects. */
export async function runTrial(testCase: Case, stage: Stage, alone = false): Promise<Trial> {
  const session = createSession(testCase.tools);
  const { recording } = session;
  const limit = testCase.timeout ?? stage.timeout;
  let line: Connection | undefined;
  let timer: NodeJS.Timeout | undefined;
  stage.active.add(session);
  try {
    line = await stage.adapter.connect(session, alone);
    const message = `no answer within the time limit of ${limit / 1000} s`;
    timer = setTimeout(() => session.fail({ class: "timeout", message }), limit);
    await converse(testCase, session, line, stage.mocks.urlFor(session));
    return { recording };
  } catch (error) {
    session.fail({ class: "adapter_error", message: messageOf(error) });
    return { recording, disturbance: error instanceof Disturbed ? error : undefined };
  } finally {
    clearTimeout(timer);
    stage.active.delete(session);
    line?.release?.();
  }
}
