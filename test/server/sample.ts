import { appendFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { onTestFinished } from "vitest";
import { startSampleApi } from "../../src/demo/api/index.ts";
import { writeSampleProject } from "../../src/demo/api/project.ts";
import { folder } from "../support/folders.ts";
import { listen } from "../support/ports.ts";
import { linesOf } from "./support.ts";

/**
 * The sample API and a project for it, with `sections` added to its config. `killInWrite(victim)`
 * waits for a write to a fixture to land, and kills the victim and its run before they hear of it.
 */
export async function sampleSystem(sections = {}) {
  const sample = await startSampleApi();
  onTestFinished(() => sample.close());
  let onWrite: (() => void) | undefined;
  const proxy = createServer((incoming, outgoing) => {
    const { method, headers, url } = incoming;
    const forwarded = request(sample.url + url, { method, headers }, (answer) => {
      const isWrite = method === "PATCH" && answer.statusCode === 200;
      if (onWrite && isWrite) return onWrite();
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    });
    incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
  });

  const cwd = folder();
  const account = (name, team) => ({
    probe: true,
    // The shell's parent is the process that carries out the run.
    tokens: { full: `cmd:echo $PPID >> pids; cat tokens/${name}-full` },
    owns: [team],
  });
  const config = writeSampleProject(sample, cwd, {
    url: `http://127.0.0.1:${await listen(proxy)}`,
    accounts: { a: account("a", "/teams/red"), b: account("b", "/teams/blue") },
    rateLimits: undefined,
    revocation: undefined,
    ssrf: undefined,
  });
  for (const [name, value] of Object.entries(sections)) {
    appendFileSync(config, `${name}: ${JSON.stringify(value)}\n`);
  }

  const { projects, tasks, webhooks } = sample.store;
  return {
    cwd,
    sample,
    contents: () =>
      [projects, tasks, webhooks]
        .flatMap((items) => [...items.values()].map(({ fields }) => JSON.stringify(fields)))
        .sort(),
    async killInWrite(victim) {
      await new Promise((resolve) => {
        onWrite = resolve;
      });
      const stopped = victim()?.stop("SIGKILL");
      process.kill(Number(linesOf(cwd, "pids").at(-1)), "SIGKILL");
      await stopped;
      onWrite = undefined;
    },
  };
}
