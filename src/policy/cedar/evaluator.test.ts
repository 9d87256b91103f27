import { describe, expect, test } from "vitest";
import { compile } from "./evaluator.ts";
import { parseJson, readContext, readValue, toJson } from "./json.ts";
import { createReferee } from "./referee.ts";
import { complaint, decide, entitiesOf, requestOf, rulesOf, when } from "./testing/helpers.ts";
import { PartialRecord, uid } from "./values.ts";
import { withCedar } from "./wasm.ts";

const ANY = "permit (principal, action, resource);";

describe("the evaluator", () => {
  test("skips a forbid that errors, and says so", () => {
    const text = `${ANY} @id("f") forbid (principal, action, resource) when { context.cmd in ["merge"] };`;
    const { decision, errors } = decide(text, requestOf({ context: { cmd: "merge" } }));
    expect(decision).toBe("allow");
    expect(errors).toMatchObject([
      { rule: { id: "f" }, message: "type error: expected entity, got string", lacks: undefined },
    ]);
  });

  test("tells neighbouring integers beyond 2^53 apart, and so does the referee", () => {
    const ask = (n) =>
      decide(when("context.n > 9007199254740992"), requestOf(parseJson(`{"context":{"n":${n}}}`)));
    expect(ask("9007199254740993").decision).toBe("allow");
    expect(ask("9007199254740992").decision).toBe("deny");
  });

  test("takes JavaScript's special names and code as plain data", () => {
    const context = JSON.parse('{"__proto__": {"admin": true}, "x": "${process.exit(1)}"}');
    const holds = (condition) => decide(when(condition), requestOf({ context })).decision;
    expect(holds("context has constructor || context has admin")).toBe("deny");
    expect(holds('context["__proto__"].admin && context.x like "${*"')).toBe("allow");
    expect(holds('context.x == "\\"); process.exit(1); (\\""')).toBe("deny");
  });

  test("matches a pattern without backtracking", () => {
    const request = requestOf({ context: { s: "a".repeat(100_000) } });
    const rules = rulesOf(when(`context.s like "${"*a".repeat(50)}*b*"`));
    expect(compile(rules)(request, entitiesOf()).decision).toBe("deny");
  });

  test("lays a request's entities over the stored ones, for that request only", () => {
    const rules = rulesOf(
      'permit (principal in Org::"o", action, resource) when { principal.a + principal.b == 3 };',
    );
    const entities = entitiesOf([
      { uid: { type: "Agent", id: "a" }, attrs: { a: 1, b: 1 } },
      { uid: { type: "Team", id: "t" }, parents: [{ type: "Org", id: "o" }] },
    ]);
    const given = { uid: uid("Agent", "a"), tags: new Map(), parents: [uid("Team", "t")] };
    const request = { ...requestOf(), entities: [{ ...given, attrs: new Map([["b", 2]]) }] };
    const evaluate = compile(rules);
    const answers = [requestOf(), request, requestOf()].map((one) => evaluate(one, entities));
    expect(answers.map(({ decision }) => decision)).toEqual(["deny", "allow", "deny"]);
    expect(createReferee(rules)(request, entities, answers[1])).toBe(true);
  });

  test.each([
    ["context has hidden", "context.hidden"],
    ["context.absent", "context.absent"],
    ["context == {}", "context"],
    ["[context].isEmpty()", "context"],
    ["resource.owner == principal", "resource.owner"],
    ["context has absent", undefined],
    ["false && context.hidden", undefined],
  ])("%s lacks %s", (condition, lacks) => {
    const request = { ...requestOf(), context: new PartialRecord([], (name) => name === "hidden") };
    const { errors } = compile(rulesOf(when(condition)))(request, entitiesOf());
    expect(errors.map((error) => error.lacks)).toEqual(lacks ? [lacks] : []);
  });
});

describe("JSON values", () => {
  test.each([
    [99.5, /fraction/],
    [null, /null/],
    [2n ** 63n, /64-bit/],
    [2 ** 53, /exactly/],
    [{ __extn: { fn: "decimal", arg: "x" } }, /cannot read/],
    [{ __extn: { fn: "constructor", arg: "x" } }, /no Cedar function/],
    [JSON.parse(`${"[".repeat(126)}${"]".repeat(126)}`), /limit of 64/],
  ])("refuses %#", (json, reason) => expect(() => readValue({ a: [json] })).toThrow(reason));

  test("read back as they were written", () => {
    const json = {
      who: { __entity: { type: "A", id: "b" } },
      both: { __entity: { type: "A", id: "b" }, more: true },
      list: [2n ** 62n, { __extn: { fn: "decimal", arg: "-0.05" } }],
    };
    expect(toJson(readContext(json))).toEqual(json);
  });
});

describe("the referee", () => {
  const rules = rulesOf(`${ANY} ${ANY}`);
  const referee = createReferee(rules);
  const right = compile(rules)(requestOf(), entitiesOf());

  test.each([
    { decision: "deny" },
    { reasons: [rules[0]] },
    { errors: [{ rule: rules[1], message: "" }] },
  ])("stops a wrong answer %#", (wrong) => {
    const check = () => referee(requestOf(), entitiesOf(), { ...right, ...wrong }, { file: "log" });
    expect(complaint(check)).toMatch(/^log {2}Mustdeny's evaluator gives .* but Cedar gives allow/);
  });

  test("passes over what Cedar's JSON cannot spell", () => {
    const disguised = new Map([["__entity", readValue({ type: "A", id: "b" })]]);
    for (const value of ["\ud800", disguised]) {
      const request = { ...requestOf(), context: new Map([["a", value]]) };
      expect(referee(request, entitiesOf(), right)).toBe(false);
    }
  });

  test("works again after the wasm has died", () => {
    const fatal = when(`${"(".repeat(2000)}true${")".repeat(2000)}`);
    expect(() => withCedar((cedar) => cedar.policyToJson(fatal))).toThrow(/Cedar cannot read/);
    expect(referee(requestOf(), entitiesOf(), right)).toBe(true);
  });

  test("survives a hot loop", () => {
    const [request, entities] = [requestOf(), entitiesOf()];
    let agreed = 0;
    while (agreed < 30_000 && referee(request, entities, right)) agreed++;
    expect(agreed).toBe(30_000);
  });
});
