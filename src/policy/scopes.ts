import { resolve } from "node:path";
import { type Location, MustdenyError } from "../core/errors.ts";
import { suggest } from "../core/words.ts";
import { displayPath, listFiles, readText } from "../project/files.ts";

export interface ScopeFile {
  scope: string;
  file: string;
  text: string;
}

export function readScope(scope: string, paths: string[], namedAt?: Location): ScopeFile[] {
  const files = new Set(paths.flatMap((path) => listFiles(path, ["cedar"], namedAt)));
  return [...files].map((path) => ({
    scope,
    file: displayPath(path),
    text: readText(path, { namedAt }),
  }));
}

export function isEmpty(files: ScopeFile[]): boolean {
  return files.every(({ text }) => text.replace(/\/\/.*/g, "").trim() === "");
}

/** The files of each `SCOPE=PATH`. A draft that would leave the active rules in place is refused. */
export function readDrafts(drafts: string[], scopes: string[]): Map<string, ScopeFile[]> {
  const read = new Map<string, ScopeFile[]>();
  for (const draft of drafts) {
    const [, scope, path] = /^([^=]+)=(.+)$/s.exec(draft) ?? [];
    if (!scope || !path) {
      throw new MustdenyError("usage", `The draft "${draft}" is not of the form SCOPE=PATH.`, {
        hint: `The scopes are: ${scopes.join(", ")}.`,
      });
    }
    if (!scopes.includes(scope)) {
      throw new MustdenyError("usage", `There is no scope named "${scope}" to replace.`, {
        hint: suggest(scope, scopes),
      });
    }
    if (read.has(scope)) {
      throw new MustdenyError("usage", `Two drafts replace the scope "${scope}".`, {
        hint: "Put their files in one folder, and name that.",
      });
    }
    const files = readScope(scope, [resolve(path)]);
    if (isEmpty(files)) {
      throw new MustdenyError("input", `The draft of "${scope}" is empty: it holds no rule.`, {
        location: { file: displayPath(resolve(path)) },
        hint: "A draft is a Cedar file, or a folder of .cedar files, that replaces the whole scope.",
      });
    }
    read.set(scope, files);
  }
  return read;
}
