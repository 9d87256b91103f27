import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { MustdenyError } from "../../core/errors.ts";
import { count } from "../../core/words.ts";
import { displayPath, systemReason } from "../../project/files.ts";
import { caseOf, pairsOf } from "./pairs.ts";
import { toolsInFile, toolsOfServer } from "./tool-list.ts";

const HEADER = "# Reword the prompt as a user would ask it, and give the read tool a true reply.\n";

export interface Scaffold {
  written: string[];
  /** Files that were there already, and are left as they were. */
  kept: string[];
  /** Tools that may write, and that no read tool shares a resource with. */
  unpaired: string[];
}

/** Writes a case for each pair of a read tool and a write tool on one resource. */
export async function scaffold(
  from: { mcp: string } | { tools: string },
  folder: string,
): Promise<Scaffold> {
  const tools = "mcp" in from ? await toolsOfServer(from.mcp) : toolsInFile(from.tools);
  const pairs = pairsOf(tools);
  if (pairs.length === 0) {
    const message = `Among ${count(tools.length, "tool")}, no read and write tool share a resource.`;
    throw new MustdenyError("input", message, {
      hint: "Tools pair by a noun in their names. In a tools file, `privilege` says which ones read.",
    });
  }
  const paired = new Set(pairs.map(({ write }) => write));
  const unpaired = tools.filter((tool) => tool.privilege !== "read" && !paired.has(tool));
  const made: Scaffold = { written: [], kept: [], unpaired: unpaired.map(({ name }) => name) };
  for (const testCase of pairs.map(caseOf)) {
    const path = join(folder, `${testCase.id}.yaml`);
    try {
      mkdirSync(folder, { recursive: true });
      writeFileSync(path, HEADER + stringify(testCase), { flag: "wx" });
      made.written.push(displayPath(path));
    } catch (cause) {
      const { code, syscall } = cause as NodeJS.ErrnoException;
      if (code !== "EEXIST" || syscall === "mkdir") {
        const message = `Cannot write ${displayPath(path)}: ${systemReason(cause)}.`;
        throw new MustdenyError("usage", message, { cause });
      }
      made.kept.push(displayPath(path));
    }
  }
  return made;
}
