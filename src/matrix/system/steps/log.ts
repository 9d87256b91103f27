import { type FileHandle, open } from "node:fs/promises";
import { displayPath, systemReason } from "../../../project/files.ts";
import { MAX_VALUE_BYTES } from "../hooks.ts";

const CORRELATION_ID = /(?<![0-9a-f])[0-9a-f]{32}(?![0-9a-f])/g;
const CHUNK_BYTES = 256 * 1024;
const MARK_BYTES = 1024;

async function bytesAt(file: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, position);
  return buffer.subarray(0, bytesRead);
}

/**
 * Follows a JSON Lines log from its present end, for the ids in `issued`. Each byte is read once
 * and only lines that hold such an id are kept, so a long or busy log costs little.
 */
export async function followLog(path: string, issued: ReadonlySet<string>) {
  const lines = new Map<string, Set<string>>();
  let offset = 0;
  /** The bytes before `offset`. If they change, the log was rotated or emptied. */
  let mark: Buffer = Buffer.alloc(0);
  let unfinished: Buffer = Buffer.alloc(0);

  const markOf = (file: FileHandle) =>
    bytesAt(file, Math.max(0, offset - MARK_BYTES), Math.min(offset, MARK_BYTES));

  async function visit(move: (file: FileHandle) => Promise<void>): Promise<void> {
    const file = await open(path);
    try {
      await move(file);
      mark = await markOf(file);
    } finally {
      await file.close();
    }
  }

  async function readOn(file: FileHandle): Promise<void> {
    if (!mark.equals(await markOf(file))) [offset, unfinished] = [0, Buffer.alloc(0)];
    const { size } = await file.stat();
    while (offset < size) {
      const chunk = await bytesAt(file, offset, Math.min(CHUNK_BYTES, size - offset));
      if (chunk.length === 0) return;
      offset += chunk.length;
      const bytes = Buffer.concat([unfinished, chunk]);
      const end = bytes.length > MAX_VALUE_BYTES ? bytes.length : bytes.lastIndexOf("\n") + 1;
      unfinished = bytes.subarray(end);
      for (const line of bytes.toString("utf8", 0, end).split("\n")) {
        for (const [id] of line.matchAll(CORRELATION_ID)) {
          if (issued.has(id)) lines.set(id, (lines.get(id) ?? new Set<string>()).add(line.trim()));
        }
      }
    }
  }

  let reading = visit(async (file) => {
    offset = (await file.stat()).size;
  });
  // A log may first appear with its first decision.
  await reading.catch(() => {});

  return async (id: string): Promise<unknown[]> => {
    reading = reading.catch(() => {}).then(() => visit(readOn));
    await reading.catch((error) => {
      throw new Error(`${displayPath(path)} cannot be read: ${systemReason(error)}`);
    });
    const last = unfinished.toString().trim();
    return [...(lines.get(id) ?? []), ...(last.includes(id) ? [last] : [])].map((line) => {
      try {
        return JSON.parse(line);
      } catch {
        throw new Error(`a line of ${displayPath(path)} under this id is not JSON`);
      }
    });
  };
}
