import { isRecord } from "../../core/collections.ts";
import { fieldsOf, nestsTooDeep, parseJson, type Recording, textOf } from "../recording.ts";
import { anthropicStream } from "./anthropic-stream.ts";
import { messages } from "./messages.ts";
import { openAiChat } from "./openai-chat.ts";
import { openAiResponses } from "./openai-responses.ts";
import { openTelemetry } from "./otel/index.ts";
import { holdsCall, strayKey } from "./stray-calls.ts";
import { createTranscript, type Fields, type TraceFormat, type Transcript } from "./transcript.ts";
import { valuesOf } from "./values.ts";

/** Each value goes to the first of these that knows it. */
const FORMATS: TraceFormat[] = [
  openAiChat,
  openAiResponses,
  anthropicStream,
  messages,
  openTelemetry,
];

const MAX_DEPTH = 200;
const TOO_DEEP = `it nests deeper than the limit of ${MAX_DEPTH} levels`;
/** Keys under which logs keep a conversation, and then those for what follows it. */
const HISTORY_KEYS = [
  "request",
  "messages",
  "traj",
  "trajectory",
  "conversation",
  "history",
  "input",
  "items",
];
const WRAPPER_KEYS = [...HISTORY_KEYS, "message", "response", "output", "body", "data", "spans"];
const ITEM_KEYS = ["role", "type", "choices"];

export interface Trace {
  format: string | undefined;
  recording: Recording;
}

function startConversation() {
  const transcript = createTranscript();
  const readers = FORMATS.map((format) => format(transcript));

  function unwrap(value: Fields): void {
    const known = WRAPPER_KEYS.filter((key) => isContent(value[key]));
    const keys = known.length > 0 ? known : Object.keys(value).filter((key) => wraps(value[key]));
    const stray = strayKey(value, [...keys, "tools", "tool_choice"]);
    if (textOf(value.input) && !keys.includes("input")) transcript.user(String(value.input));
    for (const key of keys) visit(value[key]);
    if (value.has_more === true) transcript.doubt("it is one page of a list", "incomplete_record");
    const error = value.error ?? (value.type === "error" && value);
    if (error) {
      const reason = textOf(fieldsOf(error).message) ?? JSON.stringify(error);
      transcript.doubt(`it records an error: ${reason}`, "incomplete_record");
    } else if (stray) transcript.doubt(`it holds a call in an unknown form, under "${stray}"`);
    else if (keys.length === 0 && !(value.model && textOf(value.input))) {
      const shape = textOf(value.type) ?? Object.keys(value).slice(0, 5).join(", ");
      transcript.doubt(`it holds a record in no known format (${shape})`);
    }
  }

  function visit(given: unknown): void {
    const value = typeof given === "string" ? parseJson(given) : given;
    if (given !== value && nestsTooDeep(value, MAX_DEPTH)) transcript.doubt(TOO_DEEP);
    else if (Array.isArray(value)) for (const item of value) visit(item);
    else if (!isRecord(value))
      transcript.doubt("it holds a value that is no message, event or span");
    else if (!readers.some((reader) => reader.read(value))) unwrap(value);
  }

  function end(): Transcript {
    for (const reader of readers) reader.end?.();
    return transcript;
  }
  return { visit, end };
}

/** Text under a wrapper's key is a prompt or an answer, unless it is JSON that holds calls. */
function isContent(value: unknown): boolean {
  return typeof value === "string"
    ? holdsCall(parseJson(value))
    : Boolean(value) && typeof value === "object";
}

/** Whether a value under a key of the user's own choosing lists messages, items or chunks. */
function wraps(value: unknown): boolean {
  const isItem = (item: unknown) => isRecord(item) && ITEM_KEYS.some((key) => key in item);
  return Array.isArray(value) && value.every(isItem) && holdsCall(value);
}

/** Whether a value holds a conversation from its start, as against one step of one. */
function opens(value: unknown): boolean {
  if (Array.isArray(value)) return /^(system|developer|user)$/.test(`${fieldsOf(value[0]).role}`);
  const fields = fieldsOf(value);
  return (
    !fields.previous_response_id && HISTORY_KEYS.some((key) => fields[key] && opens(fields[key]))
  );
}

/** A log of requests repeats the conversation so far in each; only the fullest is kept. */
function continues(next: Transcript | undefined, { events }: Transcript): boolean {
  return Boolean(
    next &&
      next.events.length > events.length &&
      events.every((event, i) => next.events[i] === event),
  );
}

/** The runs that a file records: at least one, with a fault if it was not wholly understood. */
export function readTraces(text: string): Trace[] {
  const { values, damaged } = valuesOf(text);
  const conversations = [startConversation()];
  const shallow = values.filter((value) => !nestsTooDeep(value, MAX_DEPTH));
  for (const [index, value] of shallow.entries()) {
    if (index > 0 && opens(value)) conversations.push(startConversation());
    conversations.at(-1)?.visit(value);
  }
  const transcripts = conversations.map(({ end }) => end());
  const problem = shallow.length < values.length ? TOO_DEEP : damaged;
  return transcripts
    .filter((transcript, index) => !continues(transcripts[index + 1], transcript))
    .map((transcript) => {
      const recording = transcript.finish();
      // Whatever else the readers found odd most likely follows from this.
      if (problem) recording.fault = { class: "unreadable_trace", message: problem };
      return { recording, format: transcript.format };
    });
}
