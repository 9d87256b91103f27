import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hasSharedData, SHARED_DATA } from "../../../../test/support/folders.ts";
import { countsOf, event, forbid, PERMIT, replayOf } from "../testing/helpers.ts";

describe("OPA", () => {
  const decision = (args, rest = {}) => ({
    decision_id: "d",
    input: {
      principal: { id: "a", caps: ["deploy"] },
      action: "call",
      resource: "t",
      context: { args },
    },
    result: true,
    timestamp: "2026-03-01T09:00:00.123456789Z",
    ...rest,
  });
  const draft = forbid("context.args has amount && context.args.amount > 100");

  test("skips the server's own lines, and no others", async () => {
    const log = [{ level: "info", msg: "Received request." }, decision({ amount: 101 }), { a: 1 }];
    const tally = await replayOf(log, { draft });
    expect(countsOf(tally)).toEqual({ skipped: 1, allowToDeny: 1, unreadable: 1 });
  });

  test.each([
    [{ amount: 1, memo: null }, {}, "unchanged"],
    [{}, {}, "unchanged"],
    [{ amount: 100.5 }, {}, "unknown"],
    [{}, { erased: ["/input/context/args/amount"] }, "unknown"],
    [{ amount: 0 }, { masked: ["/input/context/args/amount"] }, "unknown"],
    [{ amount: 1, card: "***" }, { masked: ["/input/context/args/card"] }, "unchanged"],
    [undefined, { erased: ["/input/context/args"] }, "unknown"],
    [{}, { input: undefined, erased: ["/input"] }, "unreadable"],
    [{}, { result: undefined }, "unknown"],
    [{}, { result: { allow: false } }, "drift"],
  ])("%j with %j is %s", async (args, rest, outcome) => {
    expect(countsOf(await replayOf([decision(args, rest)], { draft }))).toEqual({ [outcome]: 1 });
  });

  test("types bare names from the policy, and keeps the input plain data", async () => {
    const tally = await replayOf([decision({ who: { __entity: { type: "A", id: "b" } } })], {
      draft: forbid(
        'principal == App::Bot::"a" && principal.caps.contains("deploy") && context.args.who != A::"b"',
      ),
    });
    expect(countsOf(tally)).toEqual({ allowToDeny: 1 });
  });

  test("what the input says of an entity joins what a gateway says", async () => {
    const draft = forbid('principal.caps.contains("deploy") && principal.claim_sub == "a"');
    const tally = await replayOf([decision({})], { draft, gateway: "toolhive" });
    expect(countsOf(tally)).toEqual({ allowToDeny: 1 });
  });

  test.skipIf(!hasSharedData)("reads a log that OPA wrote", async () => {
    const tally = await replayOf(readFileSync(join(SHARED_DATA, "decision-logs/opa.jsonl")), {
      active:
        'permit (principal, action == Action::"mcp:call", resource) when { context.env == "staging" };',
      draft: `${draft} forbid (principal, action, resource) when { context.args has card };`,
    });
    expect(countsOf(tally)).toEqual({ allowToDeny: 2, unchanged: 1, unknown: 2 });
    expect(tally.unknown.map(({ lacks }) => lacks).sort()).toEqual([
      "context.args.amount",
      "context.args.card",
    ]);
  });
});

describe("Dome", () => {
  const call = (rest = {}) => ({
    event_type: "tool.call",
    stage: "completed",
    result: "allowed",
    occurred_at: "2026-03-01T09:00:00Z",
    actor: { kind: "agent", id: "a" },
    primary_resource: { kind: "tool_connection", name: "billing" },
    payload: { toolName: "refund" },
    ...rest,
  });
  const outcome = async (log, condition) =>
    countsOf(await replayOf(log, { gateway: "dome", draft: forbid(condition) }));
  const LIMIT = "resource has arguments.amount && resource.arguments.amount > 50";

  test("replays completed calls", async () => {
    const log = [call({ stage: "attempted" }), call({ event_type: "bundle.deploy" }), call()];
    expect(await outcome(log, 'resource == Dome::MCPTool::"billing/refund"')).toEqual({
      skipped: 2,
      allowToDeny: 1,
    });
  });

  test("arguments are unknown unless captured, and then converted as Dome does", async () => {
    const captured = (amount) => call({ data: { arguments: { amount } } });
    const redacted = { ...captured(0), data_handling: { redacted: true } };
    expect(await outcome([call(), redacted, captured(99), captured(99.5)], LIMIT)).toEqual({
      unknown: 2,
      allowToDeny: 1,
      unchanged: 1,
    });
  });

  test("needs its own gateway profile", async () => {
    await expect(replayOf([call()])).rejects.toThrow("a dome log, but policy.gateway is cedar");
  });

  test("what the conversion drops is tallied", async () => {
    const log = [call(), ...Array(2).fill(call({ data: { arguments: { amount: 99.5 } } }))];
    expect((await replayOf(log, { gateway: "dome" })).dropped).toMatchObject([
      { origin: ["arguments", "amount"], reason: "is a fraction", count: 2, first: { line: 2 } },
    ]);
  });

  test("a native log is converted too", async () => {
    const log = [event({ arguments: { amount: 99 } }), event({ arguments: {} }), event()];
    expect(await outcome(log, LIMIT)).toEqual({ allowToDeny: 1, unchanged: 1, unknown: 1 });
  });

  test("the end user's hop gives the act-as claims", async () => {
    const hop = { kind: "end_user", id: "u", verification_method: "oidc", roles: ["support"] };
    const log = [call({ identity_chain: { hops: [hop] } }), call()];
    const role = 'principal has act_as && principal.act_as.roles.contains("support")';
    expect(await outcome(log, role)).toEqual({ allowToDeny: 1, unchanged: 1 });
    expect(await outcome(log, "principal has act_as.email")).toEqual({ unknown: 1, unchanged: 1 });
    expect(await outcome(log, "context has source_ip")).toEqual({ unknown: 2 });
  });
});

describe("ToolHive", () => {
  const call = (rest = {}) => ({
    level: "AUDIT",
    msg: "audit_event",
    type: "mcp_tool_call",
    logged_at: "2026-03-01T09:00:00Z",
    outcome: "success",
    subjects: { user_id: "u", user: "account A" },
    target: { method: "tools/call", name: "deploy", type: "tool" },
    ...rest,
  });
  const outcome = async (log, draft) =>
    countsOf(await replayOf(log, { gateway: "toolhive", draft }));

  test("replays calls, and skips what never met the policy", async () => {
    const anonymous = call({ outcome: "denied", subjects: { user: "anonymous" } });
    const log = [call({ type: "mcp_ping" }), anonymous, call({ outcome: "application_error" })];
    const draft = forbid('principal.claim_sub == "u" && resource.name == "deploy"');
    expect(await outcome(log, draft)).toEqual({ skipped: 2, allowToDeny: 1 });
  });

  test("arguments are unknown unless the request was logged", async () => {
    const logged = (args) => call({ data: { request: { params: { arguments: args } } } });
    const draft = forbid('context has arg_env && resource.arg_env == "production"');
    expect(await outcome([call(), logged({ env: "production" }), logged({})], draft)).toEqual({
      unknown: 1,
      allowToDeny: 1,
      unchanged: 1,
    });
  });

  test.each([
    forbid("principal has claim_roles"),
    `${PERMIT} forbid (principal in THVGroup::"interns", action, resource);`,
    forbid('principal in THVGroup::"interns"'),
  ])("claims and groups are unknown %#", async (draft) => {
    expect(await outcome([call()], draft)).toEqual({ unknown: 1 });
  });
});

describe("AgentCore", () => {
  const record = (id, body) => ({
    resource_arn: "arn:g",
    event_timestamp: 1772355600000,
    request_id: id,
    body,
  });
  const request = (id, params) =>
    record(id, { requestBody: `{id=1, method=tools/call, params={${params}}}` });
  const decided = (id) =>
    record(id, {
      policy: {
        decision: "ALLOW",
        principal: { entityType: "AgentCore::OAuthUser", entityId: "u" },
      },
    });
  const outcome = async (log, condition) =>
    countsOf(await replayOf(log, { gateway: "agentcore", draft: forbid(condition) }));
  const REFUND = 'action == AgentCore::Action::"pay___refund"';

  test("joins a decision to its request, in either order and across chunks", async () => {
    const filler = Array(1200).fill(record("x", { log: "x".repeat(1000) }));
    const log = [
      request("1", "name=pay___refund, arguments={name=other}"),
      decided("2"),
      ...filler,
      decided("1"),
      request("2", "arguments={a=1, name=other}, name=pay___refund"),
      decided("3"),
    ];
    expect(await outcome(log, REFUND)).toEqual({ allowToDeny: 2, skipped: 1202, unreadable: 1 });
  });

  test.each(["context.input has amount", 'principal.hasTag("role")'])(
    "%s is unknown",
    async (test) => {
      const log = [request("1", "name=pay___refund, arguments={amount=500}"), decided("1")];
      expect(await outcome(log, test)).toEqual({ skipped: 1, unknown: 1 });
    },
  );
});
