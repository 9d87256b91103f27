import { Worker } from "node:worker_threads";
import type { ReplayJob } from "./job.ts";
import type { Task, TaskResult } from "./replayer.ts";
import type { Tally } from "./tally.ts";

/** Enough to keep a thread busy while the main one replays a chunk itself. */
const QUEUE_LENGTH = 3;

/**
 * A worker thread with a ledger of its own. A pool of stateless tasks would have to build and
 * send every group's examples again for each chunk.
 */
export class Thread {
  private readonly worker: Worker;
  private readonly waiting: { resolve(answer: never): void; reject(error: unknown): void }[] = [];
  private failure: unknown;

  constructor(job: ReplayJob) {
    this.worker = new Worker(new URL("./worker.js", import.meta.url), {
      workerData: job,
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: 16 },
    });
    this.worker.on("message", (answer) => this.waiting.shift()?.resolve(answer as never));
    this.worker.on("error", (error) => {
      this.failure = error;
      for (const { reject } of this.waiting.splice(0)) reject(error);
    });
  }

  get hasRoom(): boolean {
    return this.waiting.length < QUEUE_LENGTH;
  }

  private ask<T>(task: Task | null): Promise<T> {
    if (this.failure) return Promise.reject(this.failure);
    // A chunk that is another's neighbour is still needed here.
    const moved = task?.bytes && !task.neighbours ? [task.bytes.buffer] : [];
    this.worker.postMessage(task, moved);
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
  }

  run(task: Task): Promise<TaskResult> {
    return this.ask(task);
  }

  tally(): Promise<Tally> {
    return this.ask(null);
  }

  async stop(): Promise<void> {
    await this.worker.terminate();
  }
}
