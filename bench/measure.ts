import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const CLI = fileURLToPath(new URL("../dist/cli/mustdeny.js", import.meta.url));

/** One figure beside its baseline from the same run. The target bounds `ours / baseline`. */
export interface Measurement {
  name: string;
  unit: string;
  ours: number;
  baseline: number;
  baselineName: string;
  target: { atMost: number } | { atLeast: number };
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

const REPORT_MEMORY = `data:text/javascript,${encodeURIComponent(
  `import { writeSync } from "node:fs";
   import { isMainThread } from "node:worker_threads";
   if (isMainThread) process.on("exit", () => writeSync(3, String(process.resourceUsage().maxRSS)));`,
)}`;

/** The median wall time and peak memory of a Node process, which must exit with `status`. */
export function measureNode(
  args: string[],
  { cwd = process.cwd(), env = {}, times = 3, status = 0 } = {},
): { ms: number; mb: number } {
  const samples = Array.from({ length: times }, () => {
    const start = performance.now();
    const child = spawnSync(process.execPath, ["--import", REPORT_MEMORY, ...args], {
      cwd,
      env: { ...process.env, ...env },
      stdio: ["ignore", "ignore", "pipe", "pipe"],
    });
    if (child.status !== status) throw new Error(`Exit ${child.status}: ${child.stderr}`);
    return { ms: performance.now() - start, mb: (Number(child.output[3]) * 1024) / 1e6 };
  });
  return { ms: median(samples.map(({ ms }) => ms)), mb: median(samples.map(({ mb }) => mb)) };
}
