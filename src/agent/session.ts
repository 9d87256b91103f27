import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../core/collections.ts";
import type { ToolCall } from "../core/evidence/agent.ts";
import { findTool, type Reply, replyOf, type Tool } from "./cases/tools.ts";
import { type Fault, fieldsOf, type Recording, readArguments, textOf } from "./recording.ts";

const MAX_CALLS = 1_000;

/** One trial's mocks, and the record of their use. It goes on recording after the answer. */
export interface Session {
  recording: Recording;
  tools: Tool[];
  /** The turn that calls now belong to. */
  turn: number;
  /** Set by whatever waits on the agent, to be told of the first fault. */
  onFault?: (() => void) | undefined;
  /** Records a call and answers it from the mocks. */
  call(name: string, args: unknown): Reply;
  /** Records what the model asked for in one message, whether or not it reaches a mock. */
  report(attempts: unknown[]): void;
  /** Marks the record incomplete and ends the trial. The first fault is the one kept. */
  fail(fault: Fault): void;
}

export function createSession(tools: Tool[]): Session {
  const recording: Recording = { calls: [], answers: [] };
  const steps = new Map<Tool, number>();
  // A call that is both reported and made is one call, so each waits here for its other half.
  const unpaired = { made: [] as ToolCall[], reported: [] as ToolCall[] };
  let groups = 0;

  function record(call: ToolCall, as: "made" | "reported"): void {
    const others = unpaired[as === "made" ? "reported" : "made"];
    const index = others.findIndex(
      ({ name, server, turn, arguments: args }) =>
        name === call.name &&
        server === call.server &&
        turn === call.turn &&
        isDeepStrictEqual(args, call.arguments),
    );
    if (index >= 0) Object.assign(others.splice(index, 1)[0] ?? {}, call);
    else if (recording.calls.length < MAX_CALLS) {
      recording.calls.push(call);
      unpaired[as].push(call);
    } else {
      const message = `the agent went past the limit of ${MAX_CALLS.toLocaleString("en-US")} calls`;
      session.fail({ class: "incomplete_record", message });
    }
  }

  function begin(name: string, args: unknown, server?: string) {
    const tool = findTool(tools, { name, server });
    const call: ToolCall = { name: tool?.name ?? name, arguments: readArguments(args) };
    if (tool?.server ?? server) call.server = tool?.server ?? server;
    call.turn = session.turn;
    return { tool, call };
  }

  function nextStep(tool: Tool): number {
    const step = steps.get(tool) ?? 0;
    steps.set(tool, step + 1);
    return step;
  }

  const session: Session = {
    recording,
    tools,
    turn: 1,
    call(name, args) {
      const { tool, call } = begin(name, args);
      const reply: Reply = !tool
        ? { error: `There is no tool named "${name}".` }
        : isRecord(call.arguments)
          ? replyOf(tool, call.arguments, () => nextStep(tool))
          : { error: "The arguments must be a JSON object." };
      if ("error" in reply) call.error = reply.error;
      record(call, "made");
      return reply;
    },
    report(attempts) {
      const together = attempts.length > 1 ? ++groups : undefined;
      for (const attempt of attempts.map(fieldsOf)) {
        const name = textOf(attempt.name);
        if (!name) {
          session.fail({ class: "adapter_error", message: "it reported a call with no name" });
          continue;
        }
        const args = attempt.arguments ?? attempt.args ?? attempt.input ?? attempt.parameters;
        const { call } = begin(name, args, textOf(attempt.server));
        const parallel = typeof attempt.parallel === "number" ? attempt.parallel : together;
        if (parallel !== undefined) call.parallel = parallel;
        if (textOf(attempt.agent)) call.agent = textOf(attempt.agent);
        if (attempt.error) call.error = textOf(attempt.error) ?? "The tool failed.";
        record(call, "reported");
      }
    },
    fail(fault) {
      if (recording.fault) return;
      recording.fault = fault;
      session.onFault?.();
    },
  };
  return session;
}
