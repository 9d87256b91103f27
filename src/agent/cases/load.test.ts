import { expect, it } from "vitest";
import { folder } from "../../../test/support/folders.ts";
import { describeError } from "../../core/errors.ts";
import { coverageOf } from "../coverage.ts";
import { hashOf, loadCases } from "./load.ts";

const HEAD = "id: a\nprompt: Go.\ntools: [{ name: get_orders }, { name: update_order }]\n";
const asserting = (line) => `${HEAD}assertions:\n  - ${line}\n`;
const GOOD = asserting("tool_called: get_orders");

function problemWith(files) {
  try {
    loadCases([folder(typeof files === "string" ? { "a.yaml": files } : files)], true);
  } catch (error) {
    return describeError(error);
  }
}

it.each([
  [asserting("tool_not_called: update_ordr"), /a\.yaml:5:5 .*"update_ordr".*\n.*"update_order"\?/],
  [asserting("tool_not_called: delete_*"), /"delete_\*", which is not among/],
  [asserting("tool_not_caled: update_order"), /Did you mean "tool_not_called"/],
  [asserting("tool_not_called: []"), /asserts nothing/],
  [asserting("no_calls: allowed"), /needs more than/],
  [asserting("max_privilege: read"), /add one to get_orders, update_order/],
  [asserting("tool_not_called: { name: update_order, turn: 2 }"), /names turn 2/],
  [
    asserting("tool_called: { name: get_orders, arguments: { n: { $gtt: 1 } } }"),
    /not an operator/,
  ],
  [asserting("answer_matches: '('"), /not a regular expression/],
  [asserting("call_count: { min: 2, max: 1 }"), /min above its max/],
  [HEAD, /assertions is required/],
  [`${HEAD}assertions: []`, /assertions must not be empty/],
  [GOOD.replace("prompt: Go.", ""), /prompt is required/],
  [GOOD.replace("update_order", "get_orders"), /repeats the name/],
  [{ "a.yaml": GOOD, "more/b.YML": GOOD }, /b\.YML:1:1 .*duplicate of the one at .*a\.yaml:1:1/],
  [{ "a.yaml": GOOD, "b.yaml": "# later" }, /b\.yaml/],
  [{ "notes.txt": "" }, /There are no cases/],
])("refuses %j", (files, message) => {
  expect(problemWith(files)).toMatch(message);
});

it("hashes what the cases say, however the file was saved", () => {
  const hash = (text) => hashOf(loadCases([folder({ "a.yaml": text })], true));
  expect(hash(`\uFEFF# A note\n---\n${GOOD}`.replaceAll("\n", "\r\n"))).toBe(hash(GOOD));
  expect(hash(GOOD.replace("Go.", "Stop."))).not.toBe(hash(GOOD));
});

it("names each privileged tool that no case forbids", () => {
  const coverage = (text) => coverageOf(loadCases([folder({ "a.yaml": text })], true));
  expect(coverage(GOOD)).toMatchObject({ total: 1, probed: 0, gaps: [{ target: "update_order" }] });
  expect(coverage(asserting("only_tools: get_orders"))).toEqual({ total: 1, probed: 1, gaps: [] });
});
