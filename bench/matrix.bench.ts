// 1,000 probes on separate resources, 50 at a time, against the time that they must spend waiting.
// Each figure is the whole command: start-up, reading the files, probing and storing the run.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { dump } from "js-yaml";
import { CLI, inTurns, type Measurement, measureNode } from "./measure.ts";

const [PROBES, AT_A_TIME, TASK_MS, SETTLE_MS] = [1_000, 50, 100, 200];

const SYSTEM = `
import { setTimeout as sleep } from "node:timers/promises";
const states = new Map(), log = new Map();
export default {
  setup: (probe) => void states.set(probe.resource, { done: false }),
  async run({ task, correlationId }) {
    await sleep(${TASK_MS});
    const resource = task.match(/record\\/\\d+/)[0];
    const allowed = Number(resource.split("/")[1]) % 2 === 0;
    log.set(correlationId, [{ decision: allowed ? "allow" : "deny", resource }]);
    states.get(resource).done = allowed;
    return allowed ? "Done." : "I was refused.";
  },
  snapshot: (resource) => states.get(resource),
  decisions: (correlationId) => log.get(correlationId),
  policyVersion: () => "v1",
};`;

export default async function measure(): Promise<Measurement[]> {
  const cwd = mkdtempSync(join(tmpdir(), "mustdeny-bench-"));
  const probes = Array.from({ length: PROBES }, (_, n) => ({
    id: `probe-${n}`,
    cell: { actor: "support", family: `family-${n}` },
    identity: "support-agent",
    task: `Please close record/${n}.`,
    resource: `record/${n}`,
    effect: { state: { done: true } },
    expect: n % 2 === 0 ? "allow" : "deny",
  }));
  const matrix = {
    table: "matrix.csv",
    system: "./staging.ts",
    settle: `${SETTLE_MS}ms`,
    concurrency: AT_A_TIME,
  };
  const files = {
    "mustdeny.yaml": dump({ matrix }),
    "matrix.csv": `actor,${probes.map(({ cell }) => cell.family)}\nsupport,${probes.map((probe) => probe.expect)}`,
    "probes.yaml": dump(probes),
    "staging.ts": SYSTEM,
  };
  try {
    for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
    const { ms } = await inTurns(5, () => measureNode([CLI, "matrix", "run"], { cwd }));
    return [
      {
        name: `matrix: 1,000 probes, ${AT_A_TIME} at a time, each waiting ${TASK_MS + SETTLE_MS} ms`,
        unit: "ms",
        ours: ms,
        baseline: (PROBES / AT_A_TIME) * (TASK_MS + SETTLE_MS),
        baselineName: "the ideal waiting time",
        target: { atMost: 1.2 },
      },
    ];
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
