import { createHash } from "node:crypto";
import { basename } from "node:path";
import { formatLocation, type Location, MustdenyError, throwAll } from "../../core/errors.ts";
import { displayPath, listFiles } from "../../project/files.ts";
import { DEFAULT_CONFIG } from "../../project/project.ts";
import { readSources, type Source } from "../../project/source.ts";
import { fieldsOf } from "../recording.ts";
import { readAgentEvalCase } from "./agent-eval.ts";
import { type Case, problemAt, readCase } from "./case.ts";

const MAX_PROBLEMS = 20;

function caseFiles(path: string, namedAt: Location | undefined): string[] {
  const isCase = (name: string) => !/^_|\.schema\.\w+$/.test(name) && name !== DEFAULT_CONFIG;
  const files = listFiles(path, ["yaml", "yml", "json"], namedAt).filter(
    (file) => file === path || isCase(basename(file)),
  );
  if (files.length > 0) return files;
  throw new MustdenyError("config", `There are no cases in ${displayPath(path)}.`, {
    location: namedAt,
    hint: "A case is a .yaml, .yml or .json file. `mustdeny agent scaffold` writes some.",
  });
}

/** A file holds one case, a list of them, or several YAML documents. */
function documentsOf(file: string): Source[] {
  const documents = readSources(file).flatMap((source) =>
    Array.isArray(source.data)
      ? source.data.map((data, index): Source => {
          return { file: source.file, data, locate: (path) => source.locate([index, ...path]) };
        })
      : source,
  );
  if (documents.length > 0) return documents;
  throw new MustdenyError("config", "The file holds no case.", {
    location: { file: displayPath(file) },
    hint: "To have it passed over, start its name with _.",
  });
}

/** Reads every case, or throws what is wrong with them all. See `readCase` for `live`. */
export function loadCases(paths: string[], live: boolean, namedAt?: Location): Case[] {
  const cases = new Map<string, Case>();
  const problems: MustdenyError[] = [];
  const others: Source[] = [];

  function collecting(step: () => void): void {
    try {
      if (problems.length < MAX_PROBLEMS) step();
    } catch (error) {
      if (!(error instanceof MustdenyError)) throw error;
      problems.push(error);
    }
  }

  function add(source: Source): void {
    const read = "evaluation" in fieldsOf(source.data) ? readAgentEvalCase : readCase;
    const testCase = read(source, live);
    const first = cases.get(testCase.id);
    if (first) {
      const other = formatLocation(first.source.locate(["id"]));
      throw problemAt(source, ["id"], `"${testCase.id}" is a duplicate of the one at ${other}`);
    }
    cases.set(testCase.id, testCase);
  }

  for (const file of new Set(paths.flatMap((path) => caseFiles(path, namedAt)))) {
    collecting(() => {
      for (const source of documentsOf(file)) {
        const { id, assertions, evaluation } = fieldsOf(source.data);
        if (id || assertions || evaluation) collecting(() => add(source));
        else others.push(source);
      }
    });
  }
  // agent-eval passes over the other files among its cases. Among ours, they are mistakes.
  if (![...cases.values()].some(({ severity }) => severity)) {
    for (const source of others) collecting(() => add(source));
  }
  throwAll(problems);
  return [...cases.values()];
}

/** It covers what the cases say, so comments, layout and line endings do not change it. */
export function hashOf(cases: Case[]): string {
  const hash = createHash("sha256");
  for (const { source } of cases) hash.update(JSON.stringify(source.data));
  return hash.digest("hex");
}
