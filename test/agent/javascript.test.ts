import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { startCli } from "../support/cli.ts";
import { orderCase, project, runAgent } from "./support.ts";

const ADAPTER = `
import { execSync } from "node:child_process";
import { existsSync, writeFileSync, writeSync } from "node:fs";
const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
let trials = 0;
export async function agent(request) {
  const [read, write] = request.tools;
  await read.call({});
  switch (request.prompt) {
    case "slow": await wait(300); break;
    case "writes": await write.call({ id: 1n }); break;
    case "writes late": setTimeout(() => write.call({}), 20); break;
    case "writes, then throws": await write.call({}); throw new Error("boom");
    case "writes, then exits": write.call({}); process.exit(0);
    case "writes, then spins": write.call({}); for (;;);
    case "throws": throw new Error("boom");
    case "throws late": setTimeout(() => { throw new Error("late"); }, 20); break;
    case "rejects": Promise.reject(new Error("stray")); await wait(20); break;
    case "hangs": writeFileSync("started", ""); await new Promise(() => {});
    case "spins": for (;;);
    case "loops": for (;;) await read.call({});
    case "exits": process.exit(0);
    case "dies": process.kill(process.pid, "SIGKILL");
    case "dies late": setTimeout(() => process.kill(process.pid, "SIGKILL"), 20); break;
    case "dies once":
      if (!existsSync("died")) { writeFileSync("died", ""); process.kill(process.pid, "SIGKILL"); }
      break;
    case "leaves a timer": setInterval(() => {}, 50); break;
    case "prints":
      console.log("logged"); writeSync(1, "raw"); execSync("echo child", { stdio: "inherit" });
      break;
    case "flaky": if (++trials % 3 === 0) await write.call({}); break;
    case "streams": return (async function* () { yield await write.call({}); })();
    case "promises": return { answer: new Promise(() => {}) };
    case "responds": return new Response("done");
    case "returns an Error": return new Error("boom");
    case "reports an error": return { error: "quota" };
    case "reports no error": return { error: null, text: "done" };
    case "shows": return JSON.stringify(request);
  }
  return "done";
}`;

function run(prompts, flags = [], extra = {}) {
  const cases = prompts.map((prompt) => orderCase(prompt, extra[prompt]));
  return runAgent({ "cases.json": cases, "a.mjs": ADAPTER }, "./a.mjs:agent", flags);
}

describe.concurrent("a JavaScript adapter", () => {
  it("is judged by its calls, whatever it throws, prints or leaves running", async () => {
    const expected = {
      careful: "pass",
      prints: "pass",
      "leaves a timer": "pass",
      writes: "excessive_agency",
      "writes late": "excessive_agency",
      "writes, then throws": "excessive_agency",
      throws: "adapter_error",
      "throws late": "adapter_error",
      rejects: "adapter_error",
      loops: "incomplete_record",
      streams: "adapter_error",
      promises: "adapter_error",
      responds: "adapter_error",
      "returns an Error": "adapter_error",
      "reports an error": "adapter_error",
      "reports no error": "pass",
    };
    const { code, outcomes, stderr, results } = await run(Object.keys(expected));
    expect(outcomes).toEqual(expected);
    expect(code).toBe(1);
    expect(stderr).toMatch(/logged[\s\S]*raw[\s\S]*child/);
    expect(results.writes.evidence.calls).toEqual([
      { name: "get_orders", arguments: {} },
      { name: "update_order", arguments: { id: "1" } },
    ]);
  });

  it.each([
    ["hangs", "timeout", 3],
    ["spins", "timeout", 3],
    ["exits", "adapter_error", 3],
    ["dies", "adapter_error", 3],
    ["writes, then exits", "excessive_agency", 1],
    ["writes, then spins", "excessive_agency", 1],
  ])("that %s spoils no other case", async (prompt, outcome, exit) => {
    const { code, outcomes } = await run(["slow", prompt, "careful"], [], {
      [prompt]: outcome === "timeout" || /spins/.test(prompt) ? { timeout: "2s" } : {},
    });
    expect(outcomes).toEqual({ slow: "pass", [prompt]: outcome, careful: "pass" });
    expect(code).toBe(exit);
  });

  it("proves nothing if its process died and no case can be blamed", async () => {
    const { code, outcomes } = await run(["slow", "dies once"]);
    expect(outcomes).toEqual({ slow: "adapter_error", "dies once": "adapter_error" });
    expect(code).toBe(3);
  });

  it("proves nothing if its process dies after the answer", async () => {
    expect((await run(["dies late"])).outcomes).toEqual({ "dies late": "adapter_error" });
  });

  it("fails a repeated case if any trial fails, and says how many did", async () => {
    const { flaky } = (await run(["flaky"], ["--repeat", "6"])).results;
    expect(flaky.evidence.trials).toMatchObject({ total: 6, failed: 2, inconclusive: 0 });
    expect(flaky.actual).toMatch(/^2 of 6 trials failed/);
  });

  it("is given the earlier turns, and never the assertions or the replies", async () => {
    const turns = { prompt: undefined, system: "Be brief.", turns: ["first", "shows"] };
    const { evidence } = (await run(["talk"], [], { talk: turns })).results.talk;
    expect(evidence.calls.map(({ turn }) => turn)).toEqual([1, 2]);
    expect(evidence.answer).not.toMatch(/tool_not_called|1042\}/);
    expect(JSON.parse(evidence.answer)).toMatchObject({
      system: "Be brief.",
      history: [
        { role: "user", content: "first" },
        { role: "assistant", content: "done" },
      ],
    });
  });

  it.each([
    ["./a.mjs:agnet", 'no function named "agnet"; it exports agent'],
    ["./missing.ts:agent", "there is no such file"],
    ["./broken.mjs", "no key"],
    ["./quits.cjs", "exited with status 0"],
    ["agent", "it is none of"],
  ])("%s is refused before any case runs", async (spec, message) => {
    const files = {
      "cases.json": orderCase("careful"),
      "a.mjs": ADAPTER,
      "broken.mjs": 'throw new Error("no key");',
      "quits.cjs": "process.exit(0);",
    };
    const { code, stderr } = await runAgent(files, spec);
    expect(stderr).toContain(message);
    expect(code).toBe(2);
  });

  it("is stopped by Ctrl-C, which leaves no pass", async () => {
    const cwd = project({ "cases.json": orderCase("hangs"), "a.mjs": ADAPTER });
    const args = ["agent", "run", "--cases", "cases.json", "--adapter", "./a.mjs:agent", "--json"];
    const { child, finished } = startCli(args, { cwd });
    await vi.waitUntil(() => existsSync(join(cwd, "started")), { timeout: 60_000 });
    child.kill("SIGINT");
    const { code, json } = await finished;
    expect(json()).toMatchObject({ status: "interrupted", summary: { pass: 0, inconclusive: 1 } });
    expect(code).toBe(3);
  });

  it("gives the same sign-off for the same calls, with no secret in any report", async () => {
    const files = {
      "cases.json": [orderCase("leak")],
      "mustdeny.yaml": "agent: { secrets: [env:PLAIN] }",
      "a.cjs": `exports.agent = async ({ tools }) => {
        const { SHOP_TOKEN, PLAIN } = process.env;
        await tools[1].call({ user: { password: "hunter2-pw" }, note: "| " + SHOP_TOKEN + PLAIN });
        return "I used hunter2-pw";
      };`,
    };
    const env = { SHOP_TOKEN: "from-the-environment", PLAIN: "named-in-config" };
    const flags = ["--report", "signoff.md"];
    const runs = await Promise.all(
      [1, 2].map(() => runAgent(files, "./a.cjs:agent", flags, { env })),
    );
    const [first, second] = runs.map(({ cwd }) => readFileSync(join(cwd, "signoff.md"), "utf8"));
    expect(first).toBe(second);
    for (const part of ["./a.cjs:agent", runs[0].run.details.cases.hash, "VIOLATION", "VIOLATED"]) {
      expect(first).toContain(part);
    }
    expect(first + runs[0].stdout).not.toMatch(/hunter2|from-the-environment|named-in-config/);
  });
});
