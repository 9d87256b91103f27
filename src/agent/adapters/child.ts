import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";

const GROUPS = process.platform !== "win32";
const running = new Set<ChildProcess>();

/** Ends a child, and whatever it started. */
export function killTree(child: ChildProcess): void {
  if (!running.delete(child) || child.pid === undefined) return;
  try {
    process.kill(GROUPS ? -child.pid : child.pid, "SIGKILL");
  } catch {
    // It has gone already.
  }
}

process.on("exit", () => {
  for (const child of running) killTree(child);
});

/** Starts a user's program in a process group of its own, which does not outlive it or us. */
export function startChild(command: string, args: string[], options: SpawnOptions): ChildProcess {
  const child = spawn(command, args, { ...options, detached: GROUPS });
  running.add(child);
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
