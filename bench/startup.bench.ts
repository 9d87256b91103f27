import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CLI, type Measurement, median } from "./measure.ts";

const ROUNDS = 41;

/** With no environment: NODE_EXTRA_CA_CERTS would slow both sides and flatter the ratio. */
function time(args: string[]): number {
  const start = performance.now();
  if (spawnSync(process.execPath, args, { env: {} }).status !== 0)
    throw new Error(`${args} failed`);
  return performance.now() - start;
}

export default async function measure(): Promise<Measurement[]> {
  const folder = mkdtempSync(join(tmpdir(), "mustdeny-bench-"));
  const empty = join(folder, "empty.js");
  writeFileSync(empty, "");
  const measurements = ["--help", "--version"].map((flag) => {
    // In turns, so that a busy moment falls on both.
    const pairs = Array.from({ length: ROUNDS }, () => ({
      ours: time([CLI, flag]),
      bare: time([empty]),
    }));
    return {
      name: `Start-up, ${flag}`,
      unit: "ms",
      ours: median(pairs.map(({ ours }) => ours)),
      baseline: median(pairs.map(({ bare }) => bare)),
      baselineName: "an empty Node script",
      target: { atMost: 2 },
    };
  });
  rmSync(folder, { recursive: true });
  return measurements;
}
