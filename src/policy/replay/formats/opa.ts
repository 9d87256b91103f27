import { isRecord } from "../../../core/collections.ts";
import { dig, isServiceMessage, keysOf, type Line, type LogFormat, WITHHELD } from "./format.ts";

/** A masked value is a stand-in such as "***", which must not be taken for the real one. */
function withhold(line: Line, pointers: unknown): void {
  if (!Array.isArray(pointers)) return;
  for (const pointer of pointers) {
    const keys = keysOf(String(pointer));
    const last = keys.pop() ?? "";
    const parent = dig(line, ...keys);
    if (typeof parent !== "object" || parent === null) continue;
    if (Array.isArray(parent)) parent.push(WITHHELD);
    else Object.defineProperty(parent, last, { value: WITHHELD, enumerable: true });
  }
}

const isDecision = (line: Line) =>
  line.type === "openpolicyagent.org/decision_logs" ||
  (typeof line.decision_id === "string" && ("input" in line || "labels" in line));

/** OPA's decision log, whose `input` has the request. `result` is absent when it was undefined. */
export const opa: LogFormat = {
  isDecision,
  isOther: (line) => isServiceMessage(line) && line.msg !== "Decision Log",
  mayLackDecision: true,
  plainContext: true,
  read(line) {
    withhold(line, line.erased);
    withhold(line, line.masked);
    const { input, result } = line;
    return {
      time: line.timestamp ?? line.time,
      correlationId: line.decision_id,
      principal: dig(input, "principal"),
      action: dig(input, "action"),
      resource: dig(input, "resource"),
      context: dig(input, "context"),
      decision: isRecord(result) ? (result.allow ?? result.allowed) : result,
    };
  },
};
