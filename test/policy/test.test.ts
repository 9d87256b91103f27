import { describe, expect, test } from "vitest";
import { caseOf, FROZEN, limit, project } from "./support.ts";

const REQUEST = [
  "--agent",
  "bot",
  "--action",
  "call",
  "--resource",
  "pay",
  "--resource-type",
  "Tool",
];

describe("policy simulate", () => {
  test("names the deciding rule, and shows active beside draft", async () => {
    const { policy } = project({ "draft.cedar": limit(100) });
    const args = [
      "simulate",
      ...REQUEST,
      "--context",
      "amount=200",
      "--draft",
      "workspace=draft.cedar",
    ];
    const [json, text] = await Promise.all([policy(args, "--json"), policy(args)]);
    expect(json.code).toBe(0);
    expect(json.json()).toMatchObject({
      decision: "deny",
      rules: [],
      policy: { replaced: ["workspace"], unchanged: ["org"] },
      active: {
        decision: "allow",
        rules: [{ id: "limit", scope: "workspace", file: "workspace/pay.cedar", line: 1 }],
      },
    });
    expect(text.stdout).toContain("DENY under the draft, where the active policy gives allow");
    expect(text.stdout).toContain("No token was checked");
  });

  test("converts arguments and act-as claims, and warns of a dropped value", async () => {
    const rule = `permit (principal, action == Dome::Action::"call", resource is Dome::MCPTool)
      when { principal.act_as.roles.contains("b") };
      forbid (principal, action, resource) when { resource.arguments has amount && resource.arguments.amount > 50 };`;
    const { policy } = project({ "workspace/pay.cedar": rule }, { gateway: "dome" });
    const call = ["--arguments", '{"amount": 99.5}', "--actas-roles", "a, b"];
    const { stdout } = await policy("simulate", REQUEST.with(-1, "mcp_tool"), call);
    expect(stdout).toMatch(/^ALLOW/);
    expect(stdout).toMatch(/warning: The forbid .* reads arguments\.amount/);
  });
});

describe("drafts", () => {
  test.each([
    ["workspace=absent.cedar", /Cannot read absent\.cedar/],
    ["workspace=empty.cedar", /empty\.cedar .* is empty/],
    ["workspace=none", /is empty/],
    ["workspace=", /SCOPE=PATH/],
    ["workspce=empty.cedar", /Did you mean "workspace"/],
    ["workspace=broken.cedar", /^broken\.cedar:2:\d+/],
  ])("%s is refused", async (draft, message) => {
    const files = {
      "empty.cedar": "// later\n",
      "none/notes.txt": "",
      "broken.cedar": "\npermit (principal, action);",
    };
    const { code, stderr } = await project(files).policy("test", "--draft", draft);
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  });

  test("a draft keeps its hash when it goes live, and anything that decides changes it", async () => {
    const hash = async (files, ...args) => (await project(files).policy("hash", args)).stdout;
    const [active, draft, promoted, otherEntities] = await Promise.all([
      hash({ "draft.cedar": limit(1) }),
      hash({ "draft.cedar": limit(1) }, "--draft", "workspace=draft.cedar"),
      hash({ "workspace/pay.cedar": `\uFEFF${limit(1).replaceAll("\n", "\r\n")}` }),
      hash({ "entities.json": [{ uid: { type: "Agent", id: "bot" }, attrs: {}, parents: [] }] }),
    ]);
    expect(draft).toMatch(/^sha256:[\da-f]{64}\n$/);
    expect(promoted).toBe(draft);
    expect(new Set([active, draft, otherEntities]).size).toBe(3);
  });
});

describe("policy test", () => {
  test("judges the decision and the deciding rule", async () => {
    const cases = [
      caseOf("right", { amount: 1, frozen: true }, "deny", { decidedBy: "frozen" }),
      caseOf("wrong decision", { amount: 501 }, "Allow"),
      caseOf("wrong rule", { amount: 501 }, "deny", { decidedBy: "frozen" }),
    ];
    const { code, json } = await project({ "cases.yaml": cases }).policy("test", "--json");
    expect(code).toBe(1);
    expect(json().results.map((result) => result.class)).toEqual([
      undefined,
      "unexpected_deny",
      "wrong_rule",
    ]);
    expect(json().results.map(({ evidence }) => evidence.policy)).toEqual(
      Array(3).fill(json().details.candidate),
    );
  });

  test("a skipped forbid is never a pass, until it is mended", async () => {
    const cases = [caseOf("push", { amount: 1, cmd: "push" }, "allow")];
    const run = (condition) =>
      project({
        "cases.yaml": cases,
        "org.cedar": FROZEN.replace("context has frozen", condition),
      }).policy("test");
    const [broken, mended] = await Promise.all([
      run('context.cmd in ["merge"]'),
      run('["merge"].contains(context.cmd)'),
    ]);
    expect([broken.code, mended.code]).toEqual([3, 0]);
    expect(broken.stdout).toContain("error in forbid frozen (scope org, org.cedar:1)");
  });

  test("a passing run still shows errors, idle rules and unnoticed mutations", async () => {
    const cases = [caseOf("small", { amount: 10 }, "allow"), caseOf("no amount", {}, "deny")];
    const { code, stdout } = await project({ "cases.yaml": cases }).policy("test");
    expect(code).toBe(0);
    expect(stdout).toMatch(/Case "no amount": The permit limit .* errored/);
    expect(stdout).toMatch(/no case exercises the rule\s+frozen/);
    expect(stdout).toContain("context.amount <= 500 to 501");
  });

  test("integers keep all 64 bits", async () => {
    const row = (n, decision) =>
      JSON.stringify(caseOf(n, { amount: "N" }, decision)).replace('"N"', n);
    const cases = `- ${row("9007199254740992", "allow")}\n- ${row("9007199254740993", "deny")}\n`;
    const files = { "cases.yaml": cases, "workspace/pay.cedar": limit("9007199254740992") };
    expect((await project(files).policy("test", "--json")).json().summary).toEqual({
      pass: 2,
      fail: 0,
      inconclusive: 0,
    });
  });

  test("no cases prove nothing", async () => {
    expect((await project({ "cases.yaml": "" }).policy("test")).code).toBe(3);
  });

  test.each([
    [[caseOf("a", { amount: 1.5 }, "allow")], /^cases\.yaml:2:3 .*context\.amount is a fraction/],
    [[caseOf("a", {}, "deny"), caseOf("a", {}, "deny")], /name is taken/],
    [[caseOf("a", {}, "deny", { principal: "bot" })], /principal must be an entity/],
    [[caseOf("a", {}, "deny", { decidedby: "x" })], /Did you mean "decidedBy"/],
  ])("a bad case is refused with its line: %#", async (cases, message) => {
    const { code, stderr } = await project({ "cases.yaml": cases }).policy("test");
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  });
});
