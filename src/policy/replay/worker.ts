// A replay's thread. It answers each task with its result, and `null` with its tally.
import { parentPort, workerData } from "node:worker_threads";
import { createReplayer, type Task } from "./replayer.ts";

const { ledger, run } = createReplayer(workerData);

parentPort?.on("message", (task: Task | null) => {
  parentPort?.postMessage(task ? run(task) : ledger.toTally());
});
