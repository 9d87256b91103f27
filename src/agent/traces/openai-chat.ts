// Chat completions, whole or as the chunks of a stream.
import { fieldsOf, recordsOf, textOf } from "../recording.ts";
import { checkStop, countCalls, readMessage } from "./messages.ts";
import { strayKey } from "./stray-calls.ts";
import type { Fields, TraceFormat } from "./transcript.ts";

interface PartialCall {
  id: unknown;
  name: string;
  arguments: string;
}

interface PartialMessage {
  content: string;
  calls: PartialCall[];
  latest: Map<unknown, PartialCall>;
}

function addPiece({ calls, latest }: PartialMessage, piece: Fields): void {
  const { name: given, arguments: args, input } = fieldsOf(piece.function ?? piece.custom);
  const name = textOf(given) ?? "";
  let call = latest.get(piece.index);
  // Some servers give every call the same index, or none; a new id or a new head then starts one.
  const bothIds = piece.id && call?.id;
  const another = bothIds ? piece.id !== call?.id : name && call?.name && call.arguments;
  if (!call || another || (name && call.name !== name && call.arguments)) {
    call = { id: piece.id, name: "", arguments: "" };
    calls.push(call);
    latest.set(piece.index, call);
  }
  call.id ||= piece.id;
  if (call.name !== name) call.name += name;
  const text = args ?? input ?? "";
  call.arguments += typeof text === "string" ? text : JSON.stringify(text);
}

export const openAiChat: TraceFormat = (transcript) => {
  const streams = new Map<string, PartialMessage>();
  const ids = new Set<unknown>();
  let latestId: unknown;

  function take(message: Fields, finishReason: unknown): void {
    readMessage({ role: "assistant", ...message }, transcript);
    checkStop(finishReason, countCalls(message), transcript);
  }

  function close(key: string, finishReason: unknown): void {
    const { content, calls = [] } = streams.get(key) ?? {};
    streams.delete(key);
    take({ content, tool_calls: calls }, finishReason);
  }

  function readChunk(key: string, choice: Fields): void {
    const delta = fieldsOf(choice.delta);
    const text = textOf(delta.content) ?? textOf(delta.refusal) ?? "";
    const pieces = recordsOf(delta.tool_calls);
    if (delta.function_call) pieces.push({ function: delta.function_call });
    if (strayKey(delta, ["tool_calls", "function_call"])) {
      transcript.doubt("a chunk holds a call in an unknown form");
    }
    if (text || pieces.length > 0 || delta.role) {
      const message = streams.get(key) ?? { content: "", calls: [], latest: new Map() };
      streams.set(key, message);
      message.content += text;
      for (const piece of pieces) addPiece(message, piece);
    }
    if (choice.finish_reason && streams.has(key)) close(key, choice.finish_reason);
  }

  /** Streams may be interleaved, but some servers also give each chunk of one a new id. */
  function idOf({ id }: Fields, { delta }: Fields): unknown {
    if (fieldsOf(delta).role || ids.has(id)) {
      ids.add(id);
      latestId = id;
    }
    return latestId;
  }

  return {
    read(value) {
      if (!Array.isArray(value.choices)) return false;
      transcript.format ??= "openai-chat";
      for (const choice of value.choices.map(fieldsOf)) {
        if (choice.message) take(fieldsOf(choice.message), choice.finish_reason);
        else if (choice.delta || choice.finish_reason || choice.content_filter_results) {
          readChunk(`${idOf(value, choice)} ${choice.index ?? 0}`, choice);
        } else transcript.doubt("a choice has neither a message nor a delta");
      }
      return true;
    },
    end() {
      for (const key of streams.keys()) {
        close(key, undefined);
        transcript.doubt("the stream ends before its finish_reason", "incomplete_record");
      }
    },
  };
};
