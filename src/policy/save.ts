import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { MustdenyError } from "../core/errors.ts";
import { displayPath, systemReason } from "../project/files.ts";

export async function saveFile(path: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFileAtomic(path, text);
  } catch (cause) {
    const message = `Cannot write ${displayPath(path)}: ${systemReason(cause)}.`;
    throw new MustdenyError("store", message, { cause });
  }
}
