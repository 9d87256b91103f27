// OpenTelemetry's GenAI and MCP conventions, with the events and flat keys of earlier versions.
import { fieldsOf, recordsOf } from "../../recording.ts";
import { holdsCall } from "../stray-calls.ts";
import type { Fields, RawCall } from "../transcript.ts";
import { type Convention, gather, listIn, type SpanFacts } from "./convention.ts";
import type { Span } from "./spans.ts";

const CALL_PART = /(tool|function)_call$/;
const FLAT_OUTPUT = /^gen_ai\.completion\.(\d+\.tool_calls\.\d+)\.(?:function\.)?(\w+)$/;
const FLAT_INPUT = /^gen_ai\.prompt\.(\d+\.tool_calls\.\d+)\.(?:function\.)?(\w+)$/;

function callOf(call: Fields): RawCall {
  const { name, arguments: args } = fieldsOf(call.function ?? call);
  return { id: call.id, name, arguments: args ?? call.server_tool_call };
}

function callsIn(messages: Fields[] = []): RawCall[] {
  return messages
    .flatMap((message) => [
      ...[message, ...recordsOf(message.parts)].filter(({ type }) => CALL_PART.test(`${type}`)),
      ...(listIn(message.tool_calls) ?? [{}]),
    ])
    .map(callOf);
}

function textIn({ parts, content }: Fields = {}): unknown {
  const texts = recordsOf(parts).filter(({ type }) => type === "text");
  return texts.map((part) => part.content).join("") || content;
}

function readEvent({ name, attributes }: Span): SpanFacts {
  const [body] = listIn(attributes.body ?? attributes["gen_ai.event.content"] ?? attributes) ?? [];
  if (!body) return { damaged: name };
  const [message = {}] = listIn(body.message ?? body) ?? [];
  const calls = callsIn([{ tool_calls: message.tool_calls ?? body.tool_calls }]);
  if (name !== "gen_ai.choice") return { repeated: calls };
  return { asked: calls, answer: message.content, finishReason: body.finish_reason };
}

export const genAi: Convention = (span) => {
  const { name, attributes } = span;
  if (name === "gen_ai.choice" || name === "gen_ai.assistant.message") return readEvent(span);
  const operation = attributes["gen_ai.operation.name"];
  const [, titled] = /^(?:execute_tool|tools\/call) (.+)$/.exec(name) ?? [];
  const tool = attributes["gen_ai.tool.name"] ?? titled;
  if (tool || operation === "execute_tool" || attributes["mcp.method.name"] === "tools/call") {
    const id = attributes["gen_ai.tool.call.id"];
    return { ran: { id, name: tool, arguments: attributes["gen_ai.tool.call.arguments"] } };
  }
  if (!Object.keys(attributes).some((key) => key.startsWith("gen_ai."))) return undefined;

  const output = listIn(attributes["gen_ai.output.messages"]);
  const input = listIn(attributes["gen_ai.input.messages"]);
  const asked = [...callsIn(output), ...gather(attributes, FLAT_OUTPUT).map(callOf)];
  const earlier = [...callsIn(input), ...gather(attributes, FLAT_INPUT).map(callOf)];
  const isAgent = operation === "invoke_agent";
  return {
    asked: isAgent ? [] : asked,
    repeated: isAgent ? [...earlier, ...asked] : earlier,
    answer: textIn(output?.at(-1)) ?? attributes["gen_ai.completion.0.content"],
    finishReason: attributes["gen_ai.response.finish_reasons"] ?? output?.at(-1)?.finish_reason,
    agent: isAgent ? attributes["gen_ai.agent.name"] : undefined,
    damaged:
      output && (asked.length > 0 || !holdsCall(output)) ? undefined : "gen_ai.output.messages",
  };
};
