import { messageOf } from "../../core/errors.ts";
import type { Policy } from "../../policy/index.ts";
import type { Project } from "../../project/project.ts";
import type { MatrixConfig } from "../config.ts";
import type { Probe } from "../probes/probes.ts";
import { inputFor } from "../runner/observe.ts";
import { fillData, fillText, valuesOf } from "../system/steps/template.ts";

/** What the policy decides and by which rules, or why it cannot say. */
export type PolicyAnswer =
  | { decision: "allow" | "deny"; by: string; byDefault: boolean }
  | { decision?: undefined; why: string };

export type AskPolicy = (probe: Probe, scopes: string[] | undefined) => PolicyAnswer;

/** A value inside `Type::"..."` must not end the string. */
const escapeId = (value: string) => value.replace(/["\\]/g, "\\$&");

function ask(policy: Policy, config: MatrixConfig, probe: Probe, scopes?: string[]): PolicyAnswer {
  const template = { ...config.request, ...probe.request };
  const { principal = "{identity}", action = "{action}", resource = "{resource}" } = template;
  const values = valuesOf({ ...inputFor(probe), scopes });
  if (!probe.action && action.includes("{action}")) return { why: "the probe names no action" };
  if (!scopes && JSON.stringify(template).includes("{scopes}")) {
    return { why: "its request needs the identity's scopes" };
  }
  const entity = (text: string) =>
    fillText(text, values, text.includes('"') ? escapeId : undefined);
  const { decision, rules, errors } = policy.decide({
    principal: entity(principal),
    action: entity(action),
    resource: entity(resource),
    context: JSON.parse(JSON.stringify(fillData(template.context ?? {}, values))),
  });
  const [error] = errors;
  if (error) return { why: `the rule ${error.rule.id} errors on this request: ${error.message}` };
  const by = rules.map(({ id, file, line }) => `${id}, ${file}:${line}`).join("; ");
  return { decision, by: by || "no rule permits it", byDefault: rules.length === 0 };
}

/** Puts probes to the project's `policy` section. It is loaded only once a failure needs sorting. */
export async function policyAsker(project: Project, config: MatrixConfig): Promise<AskPolicy> {
  if (!project.has("policy")) return () => ({ why: "the config has no policy section" });
  const cannot = (error: unknown) => ({ why: messageOf(error).replace(/\.$/, "") });
  try {
    const policy = (await import("../../policy/index.ts")).loadPolicy(project);
    return (probe, scopes) => {
      try {
        return ask(policy, config, probe, scopes);
      } catch (error) {
        return cannot(error);
      }
    };
  } catch (error) {
    return () => cannot(error);
  }
}
