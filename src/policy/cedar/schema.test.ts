import { describe, expect, test } from "vitest";
import { parseSchema } from "./schema.ts";
import { complaint, decide, entitiesOf, requestOf, rulesOf, when } from "./testing/helpers.ts";
import { checkRequest, validateRules } from "./validate.ts";
import { withCedar } from "./wasm.ts";

const TEXT = `
type Money = { amount: decimal };
entity Team;
namespace App {
  entity Agent in [Team] { boss?: Agent, seen: Set<datetime> } tags ipaddr;
  entity Tool enum ["t"];
  action all;
  action call in [all] appliesTo {
    principal: Agent, resource: Tool, context: { price: Money, team: Team, note?: String }
  };
}`;
const JSON_TEXT = JSON.stringify(withCedar((cedar) => cedar.schemaToJson(TEXT)).json, null, 1);
const CALL = {
  principal: 'App::Agent::"a"',
  action: 'App::Action::"call"',
  resource: 'App::Tool::"t"',
};
const CONTEXT = { price: { amount: "99.5" }, team: { type: "Team", id: "red" } };
const AGENT = {
  uid: { type: "App::Agent", id: "a" },
  attrs: { boss: { type: "App::Agent", id: "b" }, seen: ["2026-01-01"] },
  tags: { home: { fn: "ip", arg: "::1" } },
  parents: [{ type: "Team", id: "red" }],
};

describe.each([TEXT, JSON_TEXT])("schema %#", (text) => {
  const schema = parseSchema(text, "schema");

  test("directs how contexts and entities are read, and supplies the actions", () => {
    const condition = `action in App::Action::"all" && principal in context.team
      && context.price.amount == decimal("99.50") && principal.boss == App::Agent::"b"
      && principal.seen.contains(datetime("2026-01-01")) && principal.getTag("home").isLoopback()`;
    const request = requestOf({ ...CALL, context: CONTEXT }, schema);
    expect(decide(when(condition), request, entitiesOf([AGENT], schema)).decision).toBe("allow");
    expect(checkRequest(request, schema)).toBeUndefined();
  });

  test("refuses a request that does not fit", () => {
    expect(checkRequest(requestOf(CALL, schema), schema)).toMatch(/price/);
    expect(() => requestOf({ ...CALL, context: { note: 1 } }, schema)).toThrow(/has string/);
    const context = { price: { amount: 99.5 } };
    expect(() => requestOf({ ...CALL, context }, schema)).toThrow(/decimal only as text in quotes/);
  });

  test("places a rule's error", () => {
    const rules = rulesOf(`// é\n\n  ${when('"é" == "é" &&\n   context.prize == 1')}`);
    expect(complaint(() => validateRules(rules, schema))).toMatch(
      /^org.cedar:4:4 {2}Attribute `prize`.*\n {2}Did you mean `price`\?$/,
    );
  });

  test("places an entity that does not fit", () => {
    const text = JSON.stringify([AGENT, { uid: { type: "App::Agent", id: "b" } }], null, 1);
    expect(complaint(() => entitiesOf(text, schema))).toMatch(/^entities.json:\d\d:2 .*`seen`/);
  });
});

test("a schema's own errors have a place", () => {
  const told = (text) => complaint(() => parseSchema(text, "s"));
  expect(told("// é\nentity A { a: Lung };")).toMatch(/^s:2:15 .*Lung/);
  expect(told("entity A\nentity B;")).toMatch(/^s:2:1 /);
  expect(told('{"": {"actions": {},\n "entityTypes": {"A": {"shap": 1}}}}')).toMatch(/^s:2:24 /);
  expect(told('{"": {\n,}}')).toMatch(/^s:2:1 {2}Not valid JSON/);
});

describe("entities", () => {
  const one = (id, rest = "") => `{"uid": {"type": "A", "id": "${id}"}${rest}}`;
  const under = (id) => `, "parents": [{"type": "A", "id": "${id}"}]`;

  test.each([
    [`[\n${one("a", ', "attrs": {"n": 1.5}')}]`, /:2:46 {2}\[0\].attrs.n is a fraction/],
    [`[${one("a", ', "parent": []')}]`, /not a known key.\n.*"parents"/],
    [`[${one("a", under("b"))},\n${one("b", under("a"))}]`, /its own ancestor/],
    [`[${one("a")},\n${one("a", under("b"))}]`, /:2:1 .*second, different entry/],
    [`[${one("a")},\n]`, /:2:1 {2}Not valid JSON/],
    ["{}", /must be a list/],
    ["", /Not valid JSON/],
  ])("refuses %#", (text, told) => expect(complaint(() => entitiesOf(text))).toMatch(told));

  test("keep 64-bit attributes, and may be deep, repeated or share ancestors", () => {
    const chain = Array.from({ length: 20_000 }, (_, n) => one(n, under(n + 1)));
    const big = one("x", `, "attrs": {"n": 9223372036854775807}${under(5)}`);
    const entities = entitiesOf(`[${[big, big, ...chain]}]`);
    expect(entities.get('A::"x"').attrs.get("n")).toBe(2n ** 63n - 1n);
    expect(entities.size).toBe(20_001);
  });
});
