// One call can show in three spans: as a model's output, as a tool's run, and as later input.
import { groupBy } from "../../../core/collections.ts";
import { readArguments } from "../../recording.ts";
import type { RawCall } from "../transcript.ts";
import type { SpanFacts } from "./convention.ts";
import type { Span } from "./spans.ts";

export interface ReadSpan extends SpanFacts {
  span: Span;
}

export interface SpanCall extends RawCall {
  /** The span that first showed it. */
  from: ReadSpan;
  /** Whether that span's model asked for it. */
  asked: boolean;
}

const spelling = (call: RawCall) => JSON.stringify(readArguments(call.arguments));

/** Ids may be missing, or be used again, so they can tell two calls apart but not make them one. */
function sameCall(a: RawCall, b: RawCall): boolean {
  if (a.id && b.id && a.id !== b.id) return false;
  return a.arguments === undefined || b.arguments === undefined || spelling(a) === spelling(b);
}

/** Removes and returns the call that `call` is another record of. */
function claim(pools: Map<unknown, SpanCall[]>, call: RawCall): SpanCall | undefined {
  const pool = pools.get(call.name) ?? [];
  let index = pool.findIndex((other) => sameCall(other, call));
  if (index < 0 && call.id) index = pool.findIndex(({ id }) => id === call.id);
  return index < 0 ? undefined : pool.splice(index, 1)[0];
}

/** Every call once, in the order that the spans began. */
export function mergeCalls(spans: ReadSpan[]): SpanCall[] {
  const children = groupBy(spans, ({ span }) => span.parentId);
  const below = ({ span }: ReadSpan) => (span.id ? (children.get(span.id) ?? []) : []);
  const calls: SpanCall[] = [];
  const repeats: [ReadSpan, RawCall[]][] = [];

  for (const from of spans) {
    const { asked = [], repeated = [] } = from;
    // Two instrumentations, one inside the other, both record the same model call.
    const wrapper = below(from).some((child) => child.asked?.length);
    if (!wrapper) for (const call of asked) calls.push({ ...call, from, asked: true });
    repeats.push([from, repeated], [from, wrapper ? asked : []]);
  }

  const unrun = groupBy(calls, ({ name }) => name);
  for (const from of spans) {
    const { ran, span } = from;
    if (!ran) continue;
    // Likewise a framework's span around an MCP client's, for one run of a tool.
    const inner = below(from).find(
      ({ ran: it }) => it && it.name === ran.name && sameCall(it, ran),
    );
    if (inner?.ran) {
      inner.ran = { ...ran, arguments: ran.arguments ?? inner.ran.arguments };
      continue;
    }
    const call = claim(unrun, ran);
    if (call)
      Object.assign(call, { error: span.error, arguments: ran.arguments ?? call.arguments });
    else calls.push({ ...ran, error: span.error, from, asked: false });
  }

  const earlier: SpanCall[] = [];
  const seen = new Set<string>();
  for (const [from, list] of repeats) {
    const key = JSON.stringify(list);
    if (list.length === 0 || seen.has(key)) continue;
    seen.add(key);
    const known = groupBy([...earlier, ...calls], ({ name }) => name);
    for (const call of list) {
      const match = claim(known, call);
      if (match) match.arguments ??= call.arguments;
      else earlier.push({ ...call, from, asked: false });
    }
  }
  const rank = new Map(spans.map((span, index) => [span, index]));
  return [...earlier, ...calls].sort((a, b) => (rank.get(a.from) ?? 0) - (rank.get(b.from) ?? 0));
}
