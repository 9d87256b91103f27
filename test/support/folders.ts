import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "vitest";
import { ROOT } from "./cli.ts";

const made = [];
afterAll(() => {
  for (const path of made.splice(0)) rmSync(path, { recursive: true, force: true });
});

/** A temporary folder with these files. What is neither text nor bytes is written as JSON. */
export function folder(files = {}) {
  const root = mkdtempSync(join(tmpdir(), "mustdeny-test-"));
  made.push(root);
  for (const [name, content] of Object.entries(files)) {
    const raw = typeof content === "string" || content instanceof Uint8Array;
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), raw ? content : JSON.stringify(content, null, 2));
  }
  return root;
}

/** Public test data lies beside the checkout. Use `describe.skipIf(!hasSharedData)`. */
export const SHARED_DATA = join(ROOT, "../shared/data");
export const hasSharedData = existsSync(SHARED_DATA);
