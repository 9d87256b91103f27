// Runs of many cases with an instant adapter, beside a script that only parses the same files.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CLI, inTurns, type Measurement, measureNode, PEAK_KB } from "./measure.ts";

const CASE = readFileSync(
  new URL("../examples/order-summary/cases/order-summary.yaml", import.meta.url),
  "utf8",
);
const FILES = {
  "agent.mjs": "export const agent = ({ tools }) => tools[0].call({ readonly: true });",
  "instant.py": `open("starts", "a").write("x")
def agent(request):
    return request["tools"][0]["call"]({"readonly": True})`,
  "parse.mjs": `import { readdirSync, readFileSync } from "node:fs";
    import { load } from ${JSON.stringify(import.meta.resolve("js-yaml"))};
    const folder = process.argv[2];
    for (const name of readdirSync(folder)) load(readFileSync(folder + "/" + name, "utf8"));`,
  // An adapter has a process of its own, so its peak is added to the runner's.
  "memory.mjs": `import { readFileSync, writeFileSync } from "node:fs";
    process.on("exit", () => writeFileSync("adapter-kb", ${PEAK_KB}));
    export { agent } from "./agent.mjs";`,
};

export default async function measure(): Promise<Measurement[]> {
  const cwd = mkdtempSync(join(tmpdir(), "mustdeny-bench-"));
  const contentOf = (name: string) => readFileSync(join(cwd, name), "utf8");
  const run = (size: number, adapter = "./agent.mjs:agent") => {
    rmSync(join(cwd, ".mustdeny"), { recursive: true, force: true });
    const args = [CLI, "agent", "run", "--cases", `${size}`, "--adapter", adapter];
    return measureNode(args, { cwd });
  };
  try {
    for (const [name, text] of Object.entries(FILES)) writeFileSync(join(cwd, name), text);
    for (const size of [1, 1_000, 10_000]) {
      mkdirSync(join(cwd, `${size}`));
      for (let n = 0; n < size; n++) {
        writeFileSync(join(cwd, `${size}/${n}.yaml`), CASE.replace("order-summary", `case-${n}`));
      }
    }
    const { parsing, startUp, thousand, tenThousand } = await inTurns(9, () => ({
      parsing: measureNode(["parse.mjs", "1000"], { cwd }).ms,
      startUp: run(1).ms,
      thousand: run(1_000).ms,
      tenThousand: run(10_000).ms,
    }));
    const memory =
      run(1_000, "./memory.mjs:agent").mb + (Number(contentOf("adapter-kb")) * 1024) / 1e6;
    run(1_000, "instant:agent");
    return [
      {
        name: "agent: 1,000 cases, less the start-up of a one-case run",
        unit: "ms",
        ours: thousand - startUp,
        baseline: parsing,
        baselineName: "a script that only parses them",
        target: { atMost: 2 },
      },
      {
        name: "agent: 10,000 cases",
        unit: "ms",
        ours: tenThousand,
        baseline: thousand,
        baselineName: "1,000 cases",
        target: { atMost: 11 },
      },
      {
        name: "agent: memory for 1,000 cases, with the adapter's process",
        unit: "MB",
        ours: memory,
        baseline: 200,
        baselineName: "the limit",
        target: { atMost: 1 },
      },
      {
        name: "agent: Python for 1,000 cases",
        unit: "starts",
        ours: contentOf("starts").length,
        baseline: 1,
        baselineName: "one for the run",
        target: { atMost: 1 },
      },
    ];
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
