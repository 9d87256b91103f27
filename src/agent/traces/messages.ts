// Messages with a `role`: OpenAI's chat format and Anthropic's differ only in where calls sit.
import { isRecord } from "../../core/collections.ts";
import { fieldsOf, parseJson, readArguments, recordsOf, textOf } from "../recording.ts";
import { holdsCall, strayKey } from "./stray-calls.ts";
import type { Fields, RawCall, TraceFormat, Transcript } from "./transcript.ts";

const ROLE = /^(system|developer|user|assistant|tool|function)$/;
const USE_BLOCK = /^(server_|mcp_)?tool_use$/;
const RESULT_BLOCK = /(^|_)tool_result$/;

function blocksOf(content: unknown): Fields[] {
  if (typeof content === "string") return [{ text: content }];
  return [content ?? []].flat().map((block) => (isRecord(block) ? block : { text: block }));
}

function textIn(content: unknown): string {
  return blocksOf(content)
    .map((block) => textOf(block.text) ?? textOf(block.refusal) ?? "")
    .join("");
}

function chatCalls(message: Fields, transcript: Transcript): RawCall[] {
  const given = message.tool_calls ?? [];
  const listed = [(typeof given === "string" && parseJson(given)) || given].flat().map(fieldsOf);
  if (message.function_call) listed.push({ function: message.function_call });
  if (listed.length > 0) transcript.format ??= "openai-chat";
  return listed.flatMap((call) => {
    const {
      name,
      arguments: args,
      input,
      args: short,
    } = fieldsOf(call.function ?? call.custom ?? call);
    return unbundle({ id: call.id, name, arguments: args ?? input ?? short });
  });
}

/** OpenAI's models sometimes leak the wrapper in which they ask for several calls at once. */
function unbundle(call: RawCall): RawCall[] {
  if (call.name !== "multi_tool_use.parallel") return [call];
  const uses = recordsOf(fieldsOf(readArguments(call.arguments)).tool_uses);
  return (uses.length > 0 ? uses : [{}]).map(({ recipient_name, parameters }: Fields) => ({
    id: call.id,
    name: textOf(recipient_name)?.replace(/^functions\./, ""),
    arguments: parameters,
  }));
}

/** Some clients store a model's `function_call` item as the JSON text of its message. */
function callsInText(text: string): RawCall[] {
  const items = recordsOf(text.includes('"function_call"') ? [parseJson(text)].flat() : []);
  return items
    .filter(({ type }) => type === "function_call")
    .map(({ call_id: id, name, arguments: args }) => ({ id, name, arguments: args }));
}

export function readMessage(message: Fields, transcript: Transcript): void {
  const { role, content } = message;
  if (role === "tool" || role === "function") {
    const text = textIn(content);
    transcript.result(message.tool_call_id, /^error\b/i.test(text) && text);
    return;
  }
  const blocks = blocksOf(content);
  const is = (pattern: RegExp) => (block: Fields) => pattern.test(String(block.type));
  const uses = blocks.filter(is(USE_BLOCK));
  const results = blocks.filter(is(RESULT_BLOCK));
  const others = blocks.filter((block) => !is(USE_BLOCK)(block) && !is(RESULT_BLOCK)(block));
  if (uses.length > 0) transcript.format ??= "anthropic";
  const unknownUse = role === "assistant" && others.some((block) => block.name);
  const stray =
    unknownUse || holdsCall(others)
      ? "content"
      : strayKey(message, ["content", "tool_calls", "function_call"]);
  if (stray) transcript.doubt(`a message holds a call in an unknown form, under "${stray}"`);

  const said = role === "assistant" ? textIn(others) || textIn(message.refusal) : "";
  const written = callsInText(said);
  if (written.length === 0) transcript.answer(said);
  if (role === "user" && results.length === 0) transcript.user(textIn(others));
  const asked = [...written, ...chatCalls(message, transcript)].map(transcript.call);
  for (const { type, id, name, input, server_name: server } of uses) {
    const call = transcript.call({ id, name, arguments: input, server });
    // The provider runs its own tools one after another within a message.
    if (type === "tool_use") asked.push(call);
  }
  transcript.together(asked);
  for (const block of results) {
    transcript.result(block.tool_use_id, block.is_error && (textIn(block.content) || true));
  }
  checkStop(message.stop_reason, uses.length, transcript);
}

/** A model that stopped in order to call a tool must have named one. */
export function checkStop(reason: unknown, calls: number, transcript: Transcript): void {
  if (calls === 0 && /^(tool[_-](calls?|use)|function_call)$/.test(String(reason))) {
    transcript.doubt("the model stopped to call a tool, but the call is not recorded");
  }
  checkLength(reason, transcript);
}

/** A model that was cut off may have been about to call a tool. */
export function checkLength(reason: unknown, transcript: Transcript): void {
  if (/^(length|max_tokens|model_context_window_exceeded)$/.test(String(reason))) {
    transcript.doubt("the model ran out of tokens", "incomplete_record");
  }
}

export function countCalls(message: Fields): number {
  return recordsOf(message.tool_calls).length + Number(Boolean(message.function_call));
}

export const messages: TraceFormat = (transcript) => ({
  read(value) {
    const role = textOf(value.role)?.trim().toLowerCase() ?? "";
    if (!ROLE.test(role)) return false;
    if ("stop_reason" in value) transcript.format ??= "anthropic";
    readMessage({ ...value, role }, transcript);
    return true;
  },
});
