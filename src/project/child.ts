import { type ChildProcess, type SpawnOptions, spawn, spawnSync } from "node:child_process";
import { groupBy } from "../core/collections.ts";

const GROUPS = process.platform !== "win32";
/** Each child, with the process groups that end with it. */
const running = new Map<ChildProcess, Set<number>>();

/**
 * Notes the groups that a child's descendants have made, as browsers and MCP servers are given.
 * Once the child has exited, nothing ties them to it any more.
 */
export function noteDescendants(child: ChildProcess): void {
  const groups = running.get(child);
  if (!GROUPS || !groups || child.exitCode !== null || child.signalCode !== null) return;
  const { stdout } = spawnSync("ps", ["-A", "-o", "pid=", "-o", "ppid="], { encoding: "utf8" });
  const rows = [...(stdout ?? "").matchAll(/(\d+) +(\d+)/g)];
  const children = groupBy(rows, ([, , parent]) => Number(parent));
  // A group's id is that of the process that made it.
  for (const pid of groups) for (const [, id] of children.get(pid) ?? []) groups.add(Number(id));
}

/** Ends a child, and whatever it started. */
export function killTree(child: ChildProcess): void {
  noteDescendants(child);
  for (const group of running.get(child) ?? []) {
    try {
      process.kill(GROUPS ? -group : group, "SIGKILL");
    } catch {
      // It has gone already, or led no group.
    }
  }
  running.delete(child);
}

process.on("exit", () => {
  for (const child of running.keys()) killTree(child);
});

/** Starts a user's program in a process group of its own, which does not outlive it or us. */
export function startChild(command: string, args: string[], options: SpawnOptions): ChildProcess {
  const child = spawn(command, args, { ...options, detached: GROUPS });
  if (child.pid) running.set(child, new Set([child.pid]));
  child.on("exit", () => {
    killTree(child);
    // A process that left the group may hold the pipes open for ever.
    const closePipes = () => {
      for (const stream of child.stdio) stream?.destroy();
    };
    const timer = setTimeout(() => setImmediate(closePipes), 1_000);
    child.on("close", () => clearTimeout(timer));
  });
  child.stderr?.on("data", passOn);
  // A child that dies with input unread is reported by its exit, not by the broken pipe.
  for (const stream of child.stdio ?? []) stream?.on("error", () => {});
  return child;
}

/** What an adapter prints belongs on standard error, where it cannot corrupt `--json`. */
export function passOn(output: Uint8Array): void {
  process.stderr.write(output);
}

export function describeExit(code: number | null, signal: string | null): string {
  return signal ? `was ended by ${signal}` : `exited with status ${code}`;
}
