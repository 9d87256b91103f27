import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CLI, inTurns, type Measurement } from "./measure.ts";

const ROUNDS = 41;

function time(args: string[]): number {
  const start = performance.now();
  if (spawnSync(process.execPath, args).status !== 0) throw new Error(`${args} failed`);
  return performance.now() - start;
}

export default async function measure(): Promise<Measurement[]> {
  const folder = mkdtempSync(join(tmpdir(), "mustdeny-bench-"));
  const empty = join(folder, "empty.js");
  writeFileSync(empty, "");
  const times = await inTurns(ROUNDS, () => ({
    "--help": time([CLI, "--help"]),
    "--version": time([CLI, "--version"]),
    bare: time([empty]),
  }));
  rmSync(folder, { recursive: true });
  return (["--help", "--version"] as const).map((flag) => ({
    name: `Start-up, ${flag}`,
    unit: "ms",
    ours: times[flag],
    baseline: times.bare,
    baselineName: "an empty Node script",
    target: { atMost: 2 },
  }));
}
