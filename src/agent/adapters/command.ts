import { once } from "node:events";
import { describeExit, killTree, startChild } from "../../project/child.ts";
import { type Adapter, readLimited, readOutput, stateless } from "./adapter.ts";

/** An environment variable longer than this would keep the command from starting. */
const MAX_PROMPT_VARIABLE = 30_000;

/** Runs a shell command for each turn: the request is its input, and its output is the answer. */
export function commandAdapter(command: string, directory: string): Adapter {
  return stateless(async ({ request, document }, signal) => {
    const { prompt, mcpUrl } = request;
    const child = startChild(command, [], {
      shell: true,
      cwd: directory,
      env: {
        ...process.env,
        MUSTDENY_MCP_URL: mcpUrl,
        MUSTDENY_PROMPT: prompt.length > MAX_PROMPT_VARIABLE ? undefined : prompt,
      },
    });
    const stop = () => killTree(child);
    signal.addEventListener("abort", stop);
    child.stdin?.end(`${JSON.stringify(document ?? request)}\n`);
    try {
      const [output, [code, by]] = await Promise.all([
        readLimited(child.stdout),
        once(child, "close"),
      ]);
      if (code !== 0) throw new Error(`the command ${describeExit(code, by)}`);
      return readOutput(output);
    } finally {
      signal.removeEventListener("abort", stop);
      stop();
    }
  });
}
