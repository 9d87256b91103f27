import type { Coverage } from "../core/run.ts";
import type { Case } from "./cases/case.ts";
import { fullName } from "./names.ts";
import { guessPrivilege } from "./privilege.ts";

/** Counts the tools above `read`, and names each that no case forbids. */
export function coverageOf(cases: Case[]): Coverage {
  const privileged = new Map<string, string>();
  const forbidden = new Set<string>();
  for (const { tools, assertions } of cases) {
    for (const tool of tools) {
      const name = fullName(tool);
      if (!forbidden.has(name) && assertions.some(({ forbids }) => forbids?.(tool))) {
        forbidden.add(name);
      }
      if (privileged.has(name) || (tool.privilege ?? guessPrivilege(tool.name)) === "read")
        continue;
      privileged.set(name, tool.privilege ? `${tool.privilege} tool` : "tool, which may write");
    }
  }
  const gaps = [...privileged]
    .filter(([name]) => !forbidden.has(name))
    .map(([target, what]) => ({
      target,
      reason: `no case forbids this ${what}`,
      hint: `tool_not_called: ${target}`,
    }));
  return { total: privileged.size, probed: privileged.size - gaps.length, gaps };
}
