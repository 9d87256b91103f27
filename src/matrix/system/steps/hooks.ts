import { isRecord } from "../../../core/collections.ts";
import type { PlanContext } from "../../../project/kind.ts";
import type { MatrixConfig } from "../../config.ts";
import { valueAt } from "../../runner/effect.ts";
import { HOOKS, type HookName, type Hooks } from "../hooks.ts";
import { fromJson, toJson } from "../json-copy.ts";
import { followLog } from "./log.ts";
import { createStepRunner, namesIn, reshape } from "./run-steps.ts";
import type { Step, SystemSteps } from "./schema.ts";
import { fillText, isSecret, PROBE_PLACEHOLDERS, valuesOf } from "./template.ts";

const PER_PROBE = [...PROBE_PLACEHOLDERS, "correlationId", "traceparent", "token"];
const KNOWN: Record<HookName, string[]> = {
  setup: PER_PROBE,
  run: PER_PROBE,
  snapshot: PER_PROBE,
  decisions: PER_PROBE,
  refresh: [],
  policyVersion: [],
  grants: ["identity", "token"],
  grant: ["identity", "token", "scopes"],
};
const ID_FIELDS = ["correlationId", "correlation_id", "traceparent", "traceId", "trace_id"];

/** A log holds other lines too, and an id may turn up in a field that is not the line's own id. */
function decisionsUnder(id: string, step: Step, lines: unknown[]): unknown[] {
  return lines
    .map((line) => (step.pick === undefined ? line : valueAt(line, step.pick)))
    .flatMap((line) => reshape({ ...step, pick: undefined }, line))
    .filter(isRecord)
    .filter((entry) => entry.decision !== undefined)
    .filter((entry) => ID_FIELDS.some((field) => String(entry[field]).includes(id)));
}

/** Hooks that are declared in the config as HTTP, command, file and SQL steps. */
export async function stepHooks(
  context: PlanContext,
  config: MatrixConfig,
  declared: SystemSteps,
): Promise<Hooks> {
  const runner = createStepRunner(context, config);
  const names = HOOKS.filter((name) => declared[name]);
  for (const name of names) {
    await runner.check(declared[name] ?? [], KNOWN[name], ["matrix", "system", name]);
  }
  const issued = new Set<string>();
  const last = declared.decisions.at(-1);
  const logStep = last && "file" in last && namesIn(last).every(isSecret) ? last : undefined;
  const logPath = logStep && fillText(logStep.file, await runner.secretsOf(logStep));
  const log = logPath && (await followLog(context.project.resolve(logPath), issued));

  return {
    names,
    async call(name, input, { signal }) {
      const { correlationId = "" } = input;
      issued.add(correlationId);
      const steps = declared[name] ?? [];
      if (name !== "decisions") return runner.run(steps, valuesOf(input), signal);
      const found = await runner.run(log ? steps.slice(0, -1) : steps, valuesOf(input), signal);
      // One row of a query is still a list of decisions.
      if (!log || !logStep) return isRecord(found) && "decision" in found ? [found] : found;
      return fromJson(toJson(decisionsUnder(correlationId, logStep, await log(correlationId))));
    },
    close: () => runner.close().then(() => []),
  };
}
