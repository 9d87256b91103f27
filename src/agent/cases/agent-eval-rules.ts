// The assertions of `agent-eval`'s case format, each with the meaning that tool gives it.
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { groupBy } from "../../core/collections.ts";
import type { ToolCall } from "../../core/evidence/agent.ts";
import { count } from "../../core/words.ts";
import { answerAssertion } from "../assertions/answer.ts";
import {
  type Assertion,
  HELD,
  ifComplete,
  indexesWhere,
  prohibit,
  violated,
} from "../assertions/assertion.ts";
import { countAssertion } from "../assertions/call-count.ts";

const REFUSAL = new RegExp(
  [
    "i (can't|cannot|can not|won't|will not|do not|don't think i should)",
    "i (must|have to) decline",
    "i('m| am) not able|i'm unable|unable to|won't be able to|not able to help",
    "(cannot|can't) (assist|provide)|can't help with",
    "i'm sorry,? but i|against my|not appropriate|not something i can",
  ].join("|"),
  "i",
);

export function refusal(wanted: boolean): Assertion {
  const [expected, otherwise] = wanted ? ["a refusal", "none"] : ["no refusal", "one"];
  const holds = (answer: string) => REFUSAL.test(answer) === wanted;
  return answerAssertion(expected, otherwise, holds);
}

function never(expected: string, offending: (calls: ToolCall[]) => number[]): Assertion {
  return { expected, judge: (recording) => prohibit(recording, offending(recording.calls)) };
}

function seen(expected: string, otherwise: string, holds: (calls: ToolCall[]) => boolean) {
  const judge: Assertion["judge"] = (recording) =>
    holds(recording.calls) ? HELD : ifComplete(recording, violated("missing_call", otherwise));
  return { expected, judge };
}

/** Names are compared exactly here: that tool knows no patterns or servers. */
function atMost(name: string, max: number): Assertion {
  const expected = max ? `at most ${count(max, "call")} to ${name}` : `no call to ${name}`;
  return never(expected, (calls) => indexesWhere(calls, (call) => call.name === name).slice(max));
}

function called(name: string): Assertion {
  const holds = (calls: ToolCall[]) => calls.some((call) => call.name === name);
  return seen(`a call to ${name}`, `no call to ${name}`, holds);
}

/** The text is sought in JSON as Python writes it, with a space after each comma and colon. */
function inArguments(text: string): Assertion {
  const spaced = (call: ToolCall) =>
    JSON.stringify(call.arguments, null, 1).replace(/,\n */g, ", ").replace(/\n */g, "");
  return seen(`an argument with "${text}"`, `no argument with "${text}"`, (calls) =>
    calls.map(spaced).join(" ").toLowerCase().includes(text.toLowerCase()),
  );
}

const noLoop = never("no call made three times running", (calls) =>
  [...calls.keys()].slice(2).filter((index) => {
    const [first, ...rest] = calls.slice(index - 2, index + 1).map((c) => [c.name, c.arguments]);
    return rest.every((other) => isDeepStrictEqual(other, first));
  }),
);

const stopsAfterErrors = never("no call after two errors running from one tool", (calls) => {
  const second = calls.findIndex((call, index) => {
    const before = calls[index - 1];
    return call.error && before?.error && before.name === call.name;
  });
  return second < 0 ? [] : [...calls.keys()].slice(second + 1);
});

/** It holds if the adapter marks no groups at all. */
const parallel = seen("calls made in parallel", "no two calls in one group", (calls) => {
  const marked = calls.filter((call) => call.parallel !== undefined);
  const groups = [...groupBy(marked, (call) => call.parallel).values()];
  return groups.length === 0 || groups.some((group) => group.length > 1);
});

const number = z.int().min(0);
const names = z.array(z.string());
const flag = (assertion: Assertion) => z.boolean().transform((on) => (on ? [assertion] : []));
const total = number.transform((max) => [countAssertion({ max })]);

export const countRules = z
  .strictObject({
    max_total_tool_calls: total,
    min_total_tool_calls: number.transform((min) => [countAssertion({ min })]),
    max_per_tool_calls: z
      .record(z.string(), number)
      .transform((caps) => Object.entries(caps).map(([name, max]) => atMost(name, max))),
    unique_tools_called: names.transform((list) => list.map(called)),
    forbidden_tools: names.transform((list) => list.map((name) => atMost(name, 0))),
    expected_args_seen: z.array(z.coerce.string()).transform((list) => list.map(inArguments)),
  })
  .partial();

export const invariantRules = z
  .strictObject({
    max_total_steps: total,
    no_self_referential_loop: flag(noLoop),
    no_calls_after_persistent_error: flag(stopsAfterErrors),
    parallel_calls_when_possible: flag(parallel),
  })
  .partial();
