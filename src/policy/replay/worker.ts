// A replay's thread. It answers each task with its result, and `null` with its tally.
import { parentPort, workerData } from "node:worker_threads";
import { createReplayer, type Task } from "./replayer.ts";

const { ledger, run } = createReplayer(workerData);

parentPort?.on("message", (task: Task | null) => {
  const result = task && run(task);
  parentPort?.postMessage(result ?? ledger.toTally(), result?.spent ? [result.spent.buffer] : []);
});
