import { displayPath } from "../../project/files.ts";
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

/** Every chunk of every log, in the order in which places are sorted. */
export async function* tasksOf(job: ReplayJob): AsyncGenerator<Task> {
  let index = 0;
  for (const path of job.files.toSorted((a, b) => (displayPath(a) < displayPath(b) ? -1 : 1))) {
    let format = job.format;
    let held: Task | undefined;
    for await (const chunk of chunksOf(path)) {
      format ??= chunk.bytes && formatOf(chunk.bytes, job);
      const task: Task = { ...chunk, index: index++, format: format ?? "native" };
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
