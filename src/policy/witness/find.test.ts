import { isAuthorized } from "@cedar-policy/cedar-wasm/nodejs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseUid } from "../cedar/values.ts";
import { diffRules } from "../changes/diff.ts";
import { ALLOW_ALL, entity, setupOf } from "../testing/project.ts";
import { findWitness } from "./find.ts";

const ops = { type: "Team", id: "ops" };
const entities = [
  entity("Team", "ops"),
  ...Array.from({ length: 200 }, (_, n) =>
    entity("Agent", `a${n}`, { level: n % 10, desk: `d${n % 7}` }, n % 3 ? [] : [ops], {
      zone: `z${n % 5}`,
    }),
  ),
  ...Array.from({ length: 50 }, (_, n) =>
    entity("Tool", `t${n}`, {
      owner: { __entity: { type: "Agent", id: `a${n + 100}` } },
      desk: `d${n % 9}`,
      limit: 100 * n,
    }),
  ),
];

const forbid = (condition) =>
  `@id("new") forbid (principal, action, resource) when { ${condition} };`;

function witnessOf(project) {
  const setup = setupOf(project);
  const [change, ...rest] = diffRules(setup.active.rules, setup.candidate.rules);
  expect(rest).toEqual([]);
  return findWitness(setup, change);
}

/** cedar-wasm's decision, which owes nothing to the search or to our evaluator. */
function decide(policies, witness, schema) {
  const [principal, action, resource] = [witness.principal, witness.action, witness.resource]
    .map(parseUid)
    .map(({ type, id }) => ({ type, id }));
  const call = { principal, action, resource, context: witness.context, schema };
  const answer = isAuthorized({
    ...call,
    entities: schema ? [] : entities,
    policies: { staticPolicies: policies },
  });
  expect(answer.type).toBe("success");
  return answer.response.decision;
}

function expectChange(project, from, to) {
  const witness = witnessOf({ entities: project.schema ? undefined : entities, ...project });
  expect(witness?.expect).toBe(to);
  expect(decide(project.active, witness, project.schema)).toBe(from);
  expect(decide(project.draft, witness, project.schema)).toBe(to);
  return witness;
}

describe("a witness for an added forbid", () => {
  test.each([
    'context.env == "production"',
    'context.env != "staging" && context.env != "other"',
    "context.n > 5 && context.n < 9 && context.n != 6 && context.n != 8",
    "context.a * 3 + 2 == 50",
    "context.a + context.b > 1000 && context.b < 10",
    "context.a < context.b && context.b < context.c",
    "-context.a > 40",
    'context has args.target && context.args.target like "prod-*-db"',
    'context.s like "a*" && context.s like "*z" && !(context.s like "*q*")',
    'context.roles.containsAll(["a", "b"]) && !context.roles.contains("c")',
    'context.roles.containsAny(["a", "b"]) && !context.roles.contains("a")',
    '["eu", "us"].contains(context.region) && context.region != "eu"',
    "!context.tags.isEmpty() && context.urgent",
    "context.urgent && !(context has ticket)",
    'context.source.isInRange(ip("10.0.0.0/8")) && !context.source.isLoopback()',
    '!ip(context.source).isInRange(ip("10.0.0.0/8"))',
    'context.price.greaterThan(decimal("99.5")) && context.price.lessThan(decimal("99.6"))',
    'context.now > datetime("2030-01-01")',
    'context.now.toTime() >= duration("17h")',
    "context.now.toTime().toHours() > 20",
    'context.now.durationSince(datetime("2026-01-01")) > duration("30d")',
    'if context.kind == "wire" then context.amount > 10 else false',
    'principal in Team::"ops" && principal.level == 7 && principal.desk == "d6"',
    'principal.hasTag("zone") && principal.getTag("zone") == "z3" && !(principal in Team::"ops")',
    "resource.owner == principal && resource.limit > 4000",
    "resource.desk == principal.desk && principal.level > 8 && context.amount > resource.limit",
    'resource.owner.level == 9 && context.approver in Team::"ops"',
    'principal is Service && action == Action::"purge"',
    'context.who == {name: "x", level: 3}',
  ])("%s", (condition) => {
    const draft = ALLOW_ALL + forbid(condition);
    expect(expectChange({ active: ALLOW_ALL, draft }, "allow", "deny").decidedBy).toBe("new");
  });

  test("gets past the other rules, so that its decision changes", () => {
    const active = `
      permit (principal in Team::"ops", action == Action::"call", resource) when { context.ticket like "OPS-*" };
      forbid (principal, action, resource) when { principal.level < 5 };
      forbid (principal, action, resource) unless { context has user };`;
    expectChange(
      { active, draft: active + forbid('context.env == "production"') },
      "allow",
      "deny",
    );
  });

  test("fits the schema", () => {
    const schema = `entity User, Bot, Doc;
      action read appliesTo { principal: User, resource: Doc, context: { mfa: Bool } };
      action pay appliesTo { principal: Bot, resource: Doc,
        context: { amount: Long, from: ipaddr, by: User, memo?: { words: Long } } };`;
    const draft =
      ALLOW_ALL + forbid("context has memo && context has amount && context.amount > 9");
    const witness = expectChange({ active: ALLOW_ALL, draft, schema }, "allow", "deny");
    expect(witness).toMatchObject({ action: 'Action::"pay"', principal: 'Bot::"other"' });
  });

  test.each(["context.n > 5 && context.n < 6", "principal.level > 9", "false"])(
    "is not invented for %s",
    (condition) => {
      expect(
        witnessOf({ entities, active: ALLOW_ALL, draft: ALLOW_ALL + forbid(condition) }),
      ).toBeUndefined();
    },
  );

  test("is found for any conjunction that some request meets", () => {
    const atom = fc.record({
      name: fc.constantFrom("a", "b", "c"),
      op: fc.constantFrom("<", "<=", ">", ">=", "==", "!="),
      bound: fc.integer({ min: -5, max: 5 }),
    });
    const values = fc.record(
      Object.fromEntries(["a", "b", "c"].map((k) => [k, fc.integer({ min: -5, max: 5 })])),
    );
    const holds = (v, op, n) =>
      ({ "<": v < n, "<=": v <= n, ">": v > n, ">=": v >= n, "==": v === n, "!=": v !== n })[op];
    const property = fc.property(
      values,
      fc.array(atom, { minLength: 1, maxLength: 8 }),
      (model, atoms) => {
        const condition = atoms
          .map(
            ({ name, op, bound }) =>
              `${holds(model[name], op, bound) ? "" : "!"}(context.${name} ${op} ${bound})`,
          )
          .join(" && ");
        expectChange(
          { active: ALLOW_ALL, draft: ALLOW_ALL + forbid(condition), entities: undefined },
          "allow",
          "deny",
        );
      },
    );
    fc.assert(property, { numRuns: 30 });
  });
});

describe("a witness for other changes", () => {
  const limit = (n) =>
    `@id("pay") permit (principal, action, resource) when { context.amount <= ${n} };`;

  test("lies between a bound's old and new place", () => {
    const { context } = expectChange({ active: limit(500), draft: limit(100) }, "allow", "deny");
    expect(context.amount).toBeGreaterThan(100);
    expectChange({ active: limit(100), draft: limit(101) }, "deny", "allow");
  });

  test("shows what a removed forbid opens, and what an added permit does", () => {
    expectChange(
      { active: ALLOW_ALL + forbid("context.x == 1"), draft: ALLOW_ALL },
      "deny",
      "allow",
    );
    expectChange({ active: limit(5), draft: limit(5) + ALLOW_ALL }, "deny", "allow");
  });

  test("is not found for a permit that a forbid always overrules", () => {
    const active = "forbid (principal, action, resource);";
    expect(witnessOf({ active, draft: active + ALLOW_ALL })).toBeUndefined();
  });
});

describe("a witness under a gateway is a tool call", () => {
  test.each([
    [
      "dome",
      'resource has arguments.amount && resource.arguments.amount > 50 && principal has act_as.roles && principal.act_as.roles.contains("intern") && resource.name like "bank/*"',
      {
        resource: 'Dome::MCPTool::"bank/"',
        arguments: { amount: 51 },
        claims: { roles: ["intern"] },
      },
    ],
    [
      "toolhive",
      'principal in THVGroup::"guests" && context.arg_amount.greaterThan(decimal("1.5"))',
      { arguments: { amount: 1.5001 }, claims: { groups: ["guests"] } },
    ],
    [
      "agentcore",
      'principal.hasTag("role") && principal.getTag("role") == "intern" && context.input.amount >= 500',
      { arguments: { amount: 500 }, claims: { role: "intern" } },
    ],
  ])("%s", (gateway, condition, expected) => {
    const witness = witnessOf({ gateway, active: ALLOW_ALL, draft: ALLOW_ALL + forbid(condition) });
    expect(witness).toMatchObject({ ...expected, expect: "deny", decidedBy: "new" });
  });
});
