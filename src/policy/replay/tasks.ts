import { MustdenyError } from "../../core/errors.ts";
import { gateways } from "../gateways/index.ts";
import { chunksOf } from "./chunks.ts";
import { type Line, Unreadable } from "./formats/format.ts";
import { detectFormat, FORMATS, type FormatName } from "./formats/index.ts";
import type { ReplayJob } from "./job.ts";
import { eachLine } from "./lines.ts";
import type { Task } from "./replayer.ts";

const LINES_TO_DETECT = 500;

function formatOf(bytes: Uint8Array, { fields }: ReplayJob): FormatName {
  const lines: Line[] = [];
  eachLine(
    bytes,
    (line) => line instanceof Unreadable || lines.push(line),
    (_, offset) => offset < LINES_TO_DETECT,
  );
  const name = detectFormat(lines);
  // Mapped lines may look like any service's messages, and must not be skipped as such.
  return fields && !lines.some(FORMATS[name].isDecision) ? "native" : name;
}

/** Under another profile, what a gateway's log leaves out would pass for absent. */
function checkGateway({ format, file }: Task, { gateway }: ReplayJob): void {
  if (format === gateway || !Object.hasOwn(gateways, format)) return;
  throw new MustdenyError("config", `This is a ${format} log, but policy.gateway is ${gateway}.`, {
    location: { file },
    hint: `Set policy.gateway to ${format}.`,
  });
}

/** Every chunk of every log, in an order that is the same for every shard. */
export async function* tasksOf(job: ReplayJob): AsyncGenerator<Task> {
  let index = 0;
  for (const path of job.files.toSorted()) {
    let format = job.format;
    let held: Task | undefined;
    for await (const chunk of chunksOf(path, job.sizes?.[path])) {
      format ??= chunk.bytes && formatOf(chunk.bytes, job);
      const task: Task = { ...chunk, index: index++, format: format ?? "native" };
      checkGateway(task, job);
      if (!FORMATS[task.format].join) {
        yield task;
        continue;
      }
      task.neighbours = held?.bytes ? [held.bytes] : [];
      if (task.bytes) held?.neighbours?.push(task.bytes);
      if (held) yield held;
      held = task;
    }
    if (held) yield held;
  }
}
