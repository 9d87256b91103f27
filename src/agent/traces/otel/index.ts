import { groupBy } from "../../../core/collections.ts";
import { textOf } from "../../recording.ts";
import { checkLength, checkStop } from "../messages.ts";
import type { TraceFormat, Transcript } from "../transcript.ts";
import { aiSdk } from "./ai-sdk.ts";
import type { Convention } from "./convention.ts";
import { genAi } from "./gen-ai.ts";
import { mergeCalls, type ReadSpan } from "./merge.ts";
import { openInference } from "./open-inference.ts";
import { readSpans, type Span } from "./spans.ts";

const CONVENTIONS: Convention[] = [aiSdk, openInference, genAi];
const MAX_SPAN_DEPTH = 1_000;
/** Attributes by which a convention that we do not read marks a tool's run. */
const TOOL_KEY = /(^|\.)tool[._]?(name|calls?)\b/i;

/** A span may follow several conventions at once; the first that shows a call is believed. */
function read(span: Span, transcript: Transcript): ReadSpan {
  const readings = CONVENTIONS.flatMap((convention) => convention(span) ?? []);
  const facts = readings.find(({ ran, asked }) => ran || asked?.length) ?? readings[0];
  if (facts?.damaged)
    transcript.doubt(`the calls in ${facts.damaged} of span "${span.name}" cannot be read`);
  if (facts && !facts.ran && span.truncated) {
    transcript.doubt(`the exporter dropped part of span "${span.name}"`, "incomplete_record");
  }
  const { attributes } = span;
  const marked =
    attributes["traceloop.span.kind"] === "tool" ||
    Object.keys(attributes).some((key) => TOOL_KEY.test(key) && !key.startsWith("llm.tools."));
  const explained = facts?.ran || facts?.asked?.length || facts?.repeated?.length;
  if (marked && !explained && (!facts || attributes["traceloop.span.kind"] === "tool")) {
    transcript.doubt(`span "${span.name}" records a tool in an unknown convention`);
  }
  return { ...facts, span };
}

/** The agent that a span runs under, unless that is the outermost one. */
function subAgent(from: ReadSpan, byId: Map<unknown, ReadSpan>): string | undefined {
  const agents: unknown[] = [];
  let at: ReadSpan | undefined = from;
  for (let depth = 0; at && depth < MAX_SPAN_DEPTH; depth++) {
    if (at.agent) agents.push(at.agent);
    at = at.span.parentId ? byId.get(at.span.parentId) : undefined;
  }
  return agents[0] === agents.at(-1) ? undefined : textOf(agents[0]);
}

function transcribe(raw: Span[], transcript: Transcript): void {
  const spans = raw.sort((a, b) => a.start - b.start).map((span) => read(span, transcript));
  const byId = new Map(spans.map((each) => [each.span.id, each]));
  const calls = mergeCalls(spans);
  for (const [from, own] of groupBy(calls, (call) => call.from)) {
    const made = own.map((rawCall) => {
      const call = transcript.call(rawCall);
      if (call && rawCall.arguments === undefined) call.argumentsUnrecorded = true;
      if (call && subAgent(from, byId)) call.agent = subAgent(from, byId);
      return call;
    });
    transcript.together(made.filter((_, index) => own[index]?.asked));
  }
  for (const { answer, finishReason } of spans) {
    transcript.answer(textOf(answer) ?? "");
    checkLength(finishReason, transcript);
  }

  // Each step that stopped for a tool accounts for at least one call.
  const stops = spans.filter(({ span, finishReason }) => span.id && /tool/.test(`${finishReason}`));
  const inner = new Set(stops.map(({ span }) => span.parentId));
  const steps = stops.filter(({ span }) => !inner.has(span.id));
  if (steps.length > calls.length) checkStop("tool_calls", 0, transcript);
  const crashed = spans.find(({ span, ran }) => span.error && !ran && !span.parentId);
  if (crashed) transcript.doubt(`the run failed: ${crashed.span.error}`, "incomplete_record");
}

export const openTelemetry: TraceFormat = (transcript) => {
  const batches: Span[][] = [];
  return {
    read(value) {
      const spans = readSpans(value);
      if (!spans) return false;
      transcript.format ??= "opentelemetry";
      batches.push(spans);
      return true;
    },
    end: () => transcribe(batches.flat(), transcript),
  };
};
