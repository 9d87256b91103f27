import { execFileSync } from "node:child_process";
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadPolicy } from "@open-policy-agent/opa-wasm";
import { readEntities } from "../dist/policy/cedar/entities.js";
import { compile } from "../dist/policy/cedar/evaluator.js";
import { readContext, readUid } from "../dist/policy/cedar/json.js";
import { parsePolicy } from "../dist/policy/cedar/parse.js";
import { withCedar } from "../dist/policy/cedar/wasm.js";
import { CLI, type Measurement, measureNode } from "./measure.ts";
import { cedar, draft, entities, events, rego, regoData } from "./policy/workload.ts";

/** Whether the request on a line of the log is allowed. */
type Engine = (line: string) => boolean;

const PARSE_ONLY = `
  let rest = "";
  for await (const text of fs.createReadStream("log.jsonl", { encoding: "utf8" })) {
    const lines = (rest + text).split("\\n");
    rest = lines.pop();
    for (const line of lines) JSON.parse(line);
  }`;

function ourDecider(root: string) {
  const evaluate = compile(parsePolicy([{ scope: "org", file: "org.cedar", text: cedar }]));
  const store = readEntities(join(root, "entities.json"));
  // As in a replay, an entity's name is parsed once. No decision is kept.
  const uids = new Map<string, ReturnType<typeof readUid>>();
  const uidOf = (text: string) => uids.get(text) ?? uids.set(text, readUid(text)).get(text);
  return ({ principal, action, resource, context }) =>
    evaluate(
      {
        principal: uidOf(principal),
        action: uidOf(action),
        resource: uidOf(resource),
        context: readContext(context),
      },
      store,
    ).decision;
}

function cedarWasm(): Engine {
  withCedar((wasm) => wasm.preparsePolicySet("bench", { staticPolicies: cedar }));
  const byText = new Map(entities.map((one) => [`${one.uid.type}::"${one.uid.id}"`, one]));
  return (line) => {
    const event = JSON.parse(line);
    const needed = [byText.get(event.principal), byText.get(event.resource)];
    const call = {
      principal: needed[0].uid,
      action: { type: "Action", id: event.action.slice('Action::"'.length, -1) },
      resource: needed[1].uid,
      context: event.context,
      entities: needed,
      preparsedPolicySetId: "bench",
    };
    return withCedar((wasm) => wasm.statefulIsAuthorized(call)).response.decision === "allow";
  };
}

async function opaWasm(root: string): Promise<Engine> {
  const run = (program: string, ...args: string[]) =>
    execFileSync(program, args, { cwd: root, stdio: "pipe" });
  writeFileSync(join(root, "bench.rego"), rego);
  run("opa", "build", "-t", "wasm", "-e", "bench/allow", "bench.rego");
  run("tar", "xzf", "bundle.tar.gz");
  const policy = await loadPolicy(readFileSync(join(root, "policy.wasm")));
  policy.setData(regoData);
  // OPA parses the line itself, inside the wasm.
  const encoder = new TextEncoder();
  return (line) => policy.evaluate(encoder.encode(line).buffer)[0].result;
}

/** Decisions a second, once warm, on lines that the engine has not seen. */
function rate(engine: Engine, lines: string[], expected: Engine): number {
  const warm = lines.length / 3;
  for (const line of lines.slice(0, warm)) {
    if (engine(line) !== expected(line)) throw new Error(`The engines disagree on ${line}`);
  }
  const fresh = lines.slice(warm);
  const start = performance.now();
  for (const line of fresh) engine(line);
  return fresh.length / ((performance.now() - start) / 1000);
}

async function evaluators(root: string): Promise<Measurement[]> {
  const decide = ourDecider(root);
  const engine: Engine = (line) => decide(JSON.parse(line)) === "allow";
  const lines = Array.from(events(600_000), (event) => JSON.stringify(event));
  const figure = { unit: "decisions/s", ours: rate(engine, lines, engine) };
  return [
    {
      name: "Cedar, 100 rules and 1,000 entities, one thread",
      ...figure,
      baseline: rate(cedarWasm(), lines.slice(0, 12_000), engine),
      baselineName: "cedar-wasm, preparsed and sliced",
      target: { atLeast: 100 },
    },
    {
      name: "The same, against the rules in Rego",
      ...figure,
      baseline: rate(await opaWasm(root), lines.slice(0, 90_000), engine),
      baselineName: "OPA's wasm build",
      target: { atLeast: 5 },
    },
  ];
}

function writeLog(root: string, count: number): void {
  const decide = ourDecider(root);
  const path = join(root, "log.jsonl");
  writeFileSync(path, "");
  const batch: string[] = [];
  for (const event of events(count)) {
    batch.push(`${JSON.stringify({ ...event, decision: decide(event) })}\n`);
    if (batch.length === 10_000) appendFileSync(path, batch.splice(0).join(""));
  }
}

function replays(root: string): Measurement[] {
  const command = "policy replay --draft org=draft.cedar --log log.jsonl --report run.json";
  const replay = (count: number, times: number) => {
    // Exit 1: the changes are not reviewed.
    const measured = measureNode([CLI, ...command.split(" ")], { cwd: root, status: 1, times });
    const { details } = JSON.parse(readFileSync(join(root, "run.json"), "utf8"));
    const decided = details.unchanged + details.allowToDeny + details.denyToAllow;
    if (decided !== count) throw new Error(`Only ${decided} of ${count} events were decided.`);
    return measured;
  };
  writeLog(root, 1_000_000);
  const parsing = measureNode(["--input-type=module", "-e", PARSE_ONLY], { cwd: root });
  const million = replay(1_000_000, 3);
  writeLog(root, 10_000_000);
  return [
    {
      name: "`policy replay` of a million events, on every core",
      unit: "ms",
      ours: million.ms,
      baseline: parsing.ms,
      baselineName: "only parsing the log, on one",
      target: { atMost: 2 },
    },
    {
      name: "`policy replay` of ten million events, peak memory",
      unit: "MB",
      ours: replay(10_000_000, 1).mb,
      baseline: 300,
      baselineName: "the budget",
      target: { atMost: 1 },
    },
  ];
}

/** Needs `opa` on the PATH, and 2.5 GB of temporary space. */
export default async function measure(): Promise<Measurement[]> {
  const root = mkdtempSync(join(tmpdir(), "mustdeny-bench-"));
  const files = {
    "mustdeny.yaml": "policy: { scopes: { org: org.cedar }, entities: entities.json }",
    "org.cedar": cedar,
    "draft.cedar": draft,
    "entities.json": JSON.stringify(entities),
  };
  try {
    for (const [name, text] of Object.entries(files)) writeFileSync(join(root, name), text);
    return [...replays(root), ...(await evaluators(root))];
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
