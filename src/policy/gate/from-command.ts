import { once } from "node:events";
import { EXIT } from "../../core/exit-code.ts";
import { killTree, startChild } from "../../project/child.ts";
import { hashesIn, type LiveEvidence } from "./evidence.ts";

/** The hash is looked for in this much of the start of the output, and of its end. */
const KEPT_CHARACTERS = 512 * 1024;
/** Our own "no proof", and a shell's "cannot run that" and "no such command". */
const UNPROVEN = [EXIT.unproven, 126, 127];

interface CommandOptions {
  cwd: string;
  timeout: number;
  hash: string;
  signal: AbortSignal;
}

/** The command's output may hold anything, so nothing of it is kept but hashes. */
export async function fromCommand(command: string, options: CommandOptions): Promise<LiveEvidence> {
  const { cwd, timeout, hash, signal } = options;
  signal.throwIfAborted();
  const child = startChild(command, [], {
    cwd,
    shell: true,
    stdio: ["ignore", "pipe", "ignore"],
    env: { ...process.env, MUSTDENY_POLICY_HASH: hash },
  });
  let [head, tail] = ["", ""];
  child.stdout?.setEncoding("utf8").on("data", (text: string) => {
    if (head.length < KEPT_CHARACTERS) head += text;
    else tail = (tail + text).slice(-KEPT_CHARACTERS);
  });
  const stop = new AbortController();
  const abort = () => stop.abort();
  const timer = setTimeout(abort, timeout);
  signal.addEventListener("abort", abort);
  try {
    const [code] = await once(child, "close", { signal: stop.signal });
    if (code === null) throw new Error("the command was killed");
    const output = head + tail;
    // Another hash, such as an image's digest, is taken for a policy's only where it is called one.
    const named = output
      .split("\n")
      .filter((line) => /policy|^\s*(sha256:)?\w{64}\s*$/i.test(line));
    return {
      verdict: code === 0 ? "pass" : UNPROVEN.includes(code) ? "inconclusive" : "fail",
      summary: `the command exited with status ${code}`,
      hashes: hashesIn(output).includes(hash) ? [hash] : hashesIn(named.join("\n")),
    };
  } catch (error) {
    if (!stop.signal.aborted) throw error;
    killTree(child);
    throw new Error(signal.aborted ? "the command was interrupted" : "the command timed out");
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", abort);
  }
}
