import type { ToolCall } from "../../core/evidence/agent.ts";
import { type Fault, type Recording, readArguments, textOf } from "../recording.ts";

export type Fields = Record<string, unknown>;

/** A call as a trace gives it, before any of it is checked. */
export interface RawCall {
  name: unknown;
  arguments?: unknown;
  id?: unknown;
  server?: unknown;
  error?: unknown;
}

/** One conversation, as the readers piece it together. */
export interface Transcript {
  format: string | undefined;
  /** What was said and called, in order, to tell whether one conversation continues another. */
  events: string[];
  user(text: string): void;
  answer(text: string): void;
  /** Adds a call. Without a name it cannot be judged, and the trace is in doubt. */
  call(raw: RawCall): ToolCall | undefined;
  /** Marks calls as made in one message, if there are several. */
  together(calls: (ToolCall | undefined)[]): void;
  /** A tool's result. One too many, or one with an id that no call has, means that a call is missing. */
  result(id: unknown, error?: unknown): void;
  /** Says that something was not understood or is missing, which rules out a pass. */
  doubt(message: string, kind?: Fault["class"]): void;
  finish(): Recording;
}

/** One format. `start` gives a reader its own state for one conversation. */
export type TraceFormat = (transcript: Transcript) => {
  /** Whether the value was of this format, and has been taken in. */
  read(value: Fields): boolean;
  /** Called once after the last value, to add what was held back. */
  end?(): void;
};

function errorText(error: unknown): string {
  return textOf(error) ?? (error === true ? "The tool failed." : JSON.stringify(error));
}

export function createTranscript(): Transcript {
  const recording: Recording = { calls: [], answers: [] };
  const unanswered = new Map<unknown, ToolCall[]>();
  let turn = 0;
  let replied = true;
  let groups = 0;
  const results: unknown[] = [];

  const transcript: Transcript = {
    format: undefined,
    events: [],
    user(text) {
      transcript.events.push(`user ${text}`);
      if (replied) turn += 1;
      replied = false;
    },
    answer(text) {
      if (!text) return;
      transcript.events.push(`answer ${text}`);
      recording.answers.push(text);
      replied = true;
    },
    call(raw) {
      const name = textOf(raw.name);
      if (!name) return void transcript.doubt("a tool call has no name");
      const call: ToolCall = { name, arguments: readArguments(raw.arguments) };
      if (textOf(raw.server)) call.server = textOf(raw.server);
      if (turn > 0) call.turn = turn;
      if (raw.error) call.error = errorText(raw.error);
      transcript.events.push(`call ${name} ${JSON.stringify(call.arguments)}`);
      recording.calls.push(call);
      if (!unanswered.get(raw.id)?.push(call)) unanswered.set(raw.id, [call]);
      replied = true;
      return call;
    },
    together(calls) {
      if (calls.length < 2) return;
      groups += 1;
      for (const call of calls) if (call) call.parallel = groups;
    },
    result(id, error) {
      results.push(id);
      const call = unanswered.get(id)?.shift();
      if (call && error) call.error = errorText(error);
    },
    doubt(message, kind = "unreadable_trace") {
      recording.fault ??= { class: kind, message };
    },
    finish() {
      const { calls, answers } = recording;
      const idsTell = unanswered.size === calls.length && [...unanswered.keys()].every(Boolean);
      const orphan = idsTell && results.some((id) => id && !unanswered.has(id));
      if (orphan || results.length > calls.length) {
        transcript.doubt("it holds tool results without their calls");
      }
      if (calls.length + answers.length === 0) {
        transcript.doubt("it holds neither a call nor an answer of the agent's");
      }
      return recording;
    },
  };
  return transcript;
}
