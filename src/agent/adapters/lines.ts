import type { Readable } from "node:stream";

/** Calls `onLine` for each line, and `onPartial` with the length of one that has not ended yet. */
export function readLines(
  stream: Readable,
  onLine: (line: string) => void,
  onPartial?: (length: number) => void,
): void {
  let partial = "";
  stream.setEncoding("utf8").on("data", (text: string) => {
    const lines = text.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    for (const line of lines) onLine(line);
    onPartial?.(partial.length);
  });
}
