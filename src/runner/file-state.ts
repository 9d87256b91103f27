import { mkdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { State } from "../project/kind.ts";
import type { Project } from "../project/project.ts";

export function fileState(project: Project): State {
  const folder = project.resolve(
    `.mustdeny/state/${encodeURIComponent(project.environment ?? "")}`,
  );
  const path = (key: string) => join(folder, `${encodeURIComponent(key)}.json`);
  return {
    get: (key) => readFile(path(key), "utf8").then(JSON.parse, () => undefined),
    async set(key, value) {
      await mkdir(folder, { recursive: true });
      await writeFileAtomic(path(key), JSON.stringify(value));
    },
    delete: (key) => rm(path(key), { force: true }),
  };
}
