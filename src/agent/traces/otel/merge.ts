// One call can show in three spans: as a model's output, as a tool's run, and as later input.
import { groupBy } from "../../../core/collections.ts";
import type { RawCall } from "../transcript.ts";
import type { SpanFacts } from "./convention.ts";
import type { Span } from "./spans.ts";
import { argumentsKey, createTwins } from "./twins.ts";

export interface ReadSpan extends SpanFacts {
  span: Span;
}

export interface SpanCall extends RawCall {
  /** The span that first showed it. */
  from: ReadSpan;
  /** Whether that span's model asked for it. */
  asked: boolean;
}

function sameRun(a: RawCall | undefined, b: RawCall): boolean {
  if (!a || a.name !== b.name) return false;
  const [first, second] = [a, b].map(argumentsKey);
  return !first || !second || first === second;
}

/** Every call once, in the order that the spans began. */
export function mergeCalls(spans: ReadSpan[]): SpanCall[] {
  const children = groupBy(spans, ({ span }) => span.parentId);
  const below = ({ span }: ReadSpan) => (span.id ? (children.get(span.id) ?? []) : []);
  const twins = createTwins<SpanCall>();
  const calls: SpanCall[] = [];
  const repeats: [ReadSpan, RawCall[]][] = [];

  function add(added: SpanCall[]): void {
    for (const call of added) {
      calls.push(call);
      twins.add(call);
    }
  }

  for (const from of spans) {
    const { asked = [], repeated = [] } = from;
    // Two instrumentations, one inside the other, both record the same model call.
    const wrapper = below(from).some((child) => child.asked?.length);
    if (!wrapper) add(asked.map((call) => ({ ...call, from, asked: true })));
    repeats.push([from, repeated], [from, wrapper ? asked : []]);
  }

  const requestOf = twins.finder();
  const unasked: SpanCall[] = [];
  for (const from of spans) {
    const { ran, span } = from;
    if (!ran) continue;
    // Likewise a framework's span around an MCP client's, for one run of a tool.
    const inner = below(from).find((child) => sameRun(child.ran, ran));
    const request = inner ? undefined : requestOf(ran);
    const other = (inner?.ran ?? request)?.arguments;
    const args = argumentsKey(ran) ? ran.arguments : (other ?? ran.arguments);
    if (inner) inner.ran = { ...ran, arguments: args };
    else if (request) Object.assign(request, { error: span.error, arguments: args });
    else unasked.push({ ...ran, error: span.error, from, asked: false });
  }
  add(unasked);

  for (const [from, list] of repeats) {
    const original = twins.finder();
    const unknown = list.filter((call) => {
      const twin = original(call);
      if (twin) twin.arguments ??= call.arguments;
      return !twin;
    });
    add(unknown.map((call) => ({ ...call, from, asked: false })));
  }

  // What a span's input holds happened before what its model asked for.
  const order = new Map(spans.map((span, index) => [span, index]));
  const rank = ({ from, asked }: SpanCall) => 2 * (order.get(from) ?? 0) + Number(asked);
  return calls.sort((a, b) => rank(a) - rank(b));
}
