// The process that isolate() starts: it carries out one task, answers, and exits.
import { Worker } from "node:worker_threads";
import { describeError } from "../core/errors.ts";
import type { Progress } from "../core/progress.ts";
import { type FromChild, GRACE_MS, type ToChild } from "./isolate.ts";
import { perform } from "./tasks.ts";

const PROGRESS_INTERVAL_MS = 100;

// If the server is killed while a hook spins, only another thread can end this process.
const WATCHDOG = `setInterval(() => {
  if (process.ppid !== ${process.ppid}) setTimeout(() => process.kill(process.pid, "SIGKILL"), ${GRACE_MS});
}, 500)`;
new Worker(WATCHDOG, { eval: true, execArgv: [] }).unref();

const stopping = new AbortController();
const stop = () => stopping.abort();
process.on("SIGINT", stop).on("SIGTERM", stop).on("disconnect", stop);
// The log may have been a pipe to a server that is gone, and cleaning up matters more.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

function send(news: FromChild["mustdeny"], sent = () => {}): void {
  process.send?.({ mustdeny: news }, undefined, undefined, sent);
}

// Only the newest event of each interval is sent.
let unsent: Progress | undefined;
function onProgress(progress: Progress): void {
  unsent = progress;
}
setInterval(() => {
  if (unsent) send({ progress: unsent });
  unsent = undefined;
}, PROGRESS_INTERVAL_MS).unref();

process.on("message", async (message: ToChild) => {
  if (message === "abort") return stop();
  const { config, task } = message;
  const ending = await perform(task, { config, signal: stopping.signal, onProgress }).then(
    (value) => ({ value: value ?? null }),
    (error) => ({ error: describeError(error) }),
  );
  send(ending, () => process.exit());
});
