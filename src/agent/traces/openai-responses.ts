// The Responses API: whole responses, their items on their own, and the events of a stream.
import type { ToolCall } from "../../core/evidence/agent.ts";
import { fieldsOf, recordsOf, textOf } from "../recording.ts";
import { readMessage } from "./messages.ts";
import { strayKey } from "./stray-calls.ts";
import type { Fields, TraceFormat } from "./transcript.ts";

const CALL = /^(\w+_call|mcp_approval_request|program)$/;
const OUTPUT = /^\w+_(output|call_result)$/;
const PASSIVE =
  /^(reasoning\w*|compaction|current_time_reminder|mcp_list_tools|mcp_approval_response|additional_tools|keepalive)$/;
/** The calls that the client runs, and so can run at once. The provider's own run in sequence. */
const CLIENT_CALL = /^(function|custom_tool)_call$/;

function isResponse(value: Fields): boolean {
  const { output, type, messages } = value;
  const items = Array.isArray(output) && output.every((item) => fieldsOf(item).type);
  return items && !type && !messages && !strayKey(value, ["output", "tools", "tool_choice"]);
}

export const openAiResponses: TraceFormat = (transcript) => {
  const approvals = new Map<unknown, ToolCall | undefined>();
  let batch: (ToolCall | undefined)[] = [];
  let stream: Map<unknown, Fields> | undefined;

  function endBatch(): void {
    transcript.together(batch);
    batch = [];
  }

  function readCall(item: Fields, type: string): void {
    // An approved request and the call that follows it are one attempt.
    if (item.approval_request_id && approvals.delete(item.approval_request_id)) return;
    const named = CLIENT_CALL.test(type) || type.startsWith("mcp_") || type === "tool_call";
    const { queries, code } = item;
    const call = transcript.call({
      id: item.call_id ?? item.callId ?? item.id,
      name: item.name ?? (named ? undefined : type.replace(/_call$/, "")),
      arguments:
        item.arguments ??
        item.input ??
        item.action ??
        item.operation ??
        item.args ??
        (queries ? { queries } : code && { code }),
      server: item.server_label ?? item.namespace,
      error: item.error,
    });
    if (type === "mcp_approval_request") approvals.set(item.id, call);
    if (CLIENT_CALL.test(type)) batch.push(call);
  }

  function readItem(item: Fields): boolean {
    const type = String(item.type);
    if (CALL.test(type)) readCall(item, type);
    else if (OUTPUT.test(type)) {
      endBatch();
      transcript.result(
        item.call_id ?? item.callId,
        /^error\b/i.test(`${item.output}`) && item.output,
      );
    } else if (!PASSIVE.test(type)) return false;
    transcript.format ??= "openai-responses";
    return true;
  }

  function readOutput(items: Fields[]): void {
    batch = [];
    for (const item of items) {
      if (item.type === "message") readMessage({ role: "assistant", ...item }, transcript);
      else if (!readItem(item))
        transcript.doubt(`an output item has the unknown type "${item.type}"`);
    }
    endBatch();
  }

  function readResponse(response: Fields): void {
    const whole = recordsOf(response.output);
    const streamed = [...(stream?.values() ?? [])];
    stream = undefined;
    readOutput(whole.length >= streamed.length ? whole : streamed);
    const { status = "completed" } = response;
    if (status !== "completed") transcript.doubt(`a response is ${status}`, "incomplete_record");
  }

  function cutShort(): void {
    if (stream?.size) readResponse({ status: "cut short before response.completed" });
    else if (stream) transcript.doubt("a response has no output yet", "incomplete_record");
  }

  function readEvent(event: Fields, type: string): void {
    if (/^response\.(completed|failed|incomplete)$/.test(type)) {
      readResponse({ status: type.slice("response.".length), ...fieldsOf(event.response) });
      return;
    }
    if (type === "response.created") cutShort();
    stream ??= new Map();
    const key = event.output_index ?? event.item_id ?? fieldsOf(event.item).id;
    const item = stream.get(key);
    if (type.startsWith("response.output_item.")) stream.set(key, fieldsOf(event.item));
    else if (/_call_(arguments|input)\./.test(type)) {
      const sofar = textOf(item?.arguments) ?? "";
      if (item) item.arguments = event.arguments ?? event.input ?? sofar + event.delta;
      else stream.set(key, { type: "function_call", name: event.name, arguments: event.arguments });
    } else if (type === "response.output_text.delta") {
      const content = `${textOf(item?.content) ?? ""}${event.delta}`;
      stream.set(key, { type: "message", content });
    }
  }

  return {
    read(value) {
      const type = String(value.type);
      if (type.startsWith("response.")) readEvent(value, type);
      else if (isResponse(value)) readResponse(value);
      else {
        // Calls with a message between them were not made at once.
        if (value.role) batch = [];
        return readItem(value);
      }
      transcript.format ??= "openai-responses";
      return true;
    },
    end: cutShort,
  };
};
