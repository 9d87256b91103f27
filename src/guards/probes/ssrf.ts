import type { Operation } from "../openapi/model.ts";
import { canaryAddress, untried } from "../ssrf/addresses.ts";
import { startCanary } from "../ssrf/canary.ts";
import { namedField, type UrlField, urlFields } from "../ssrf/fields.ts";
import { type Trial, tryField } from "../ssrf/trial.ts";
import type { SsrfConfig } from "./edge-config.ts";
import type { Finding, Missing, Probe, Session, Survey } from "./probe.ts";

function fieldsOf(config: SsrfConfig | undefined, operation: Operation): UrlField[] {
  const named = config?.fields.find((each) => each.operation === operation.target);
  return named?.field.map((name) => namedField(operation, name)) ?? urlFields(operation);
}

function trialOf(survey: Survey, config: SsrfConfig, operation: Operation, field: UrlField) {
  const recipe = survey.recipe(operation, [{ ...field, value: config.control }]);
  if ("reason" in recipe) return recipe;
  const declared = config.triggers.find((each) => each.operation === operation.target);
  const second = survey.api.operations.find(({ target }) => target === declared?.trigger);
  if (!declared || !second) return { field, recipe };
  const follow = survey.recipe(second);
  if ("reason" in follow)
    return { ...follow, reason: `its trigger cannot be sent: ${follow.reason}` };
  return { field, recipe, trigger: { recipe: follow, blocked: declared.blocked } };
}

/** An operation is as good as its worst field. */
async function run(session: Session, config: SsrfConfig, trials: Trial[]): Promise<Finding[]> {
  let worst: Finding[] = [];
  for (const trial of trials) {
    const finding = await tryField(session, config, trial);
    if (finding.verdict === "fail") return [finding];
    if (worst[0]?.verdict !== "inconclusive") worst = [finding];
  }
  return worst;
}

function planOperation(survey: Survey, operation: Operation): ReturnType<Probe["plan"]> {
  const { target } = operation;
  const { ssrf: config, url } = survey.config;
  const fields = fieldsOf(config, operation);
  if (fields.length === 0) return [];
  if (!config) {
    const hint = "ssrf: { control: https://hooks.example.com/ok }";
    return [{ target, reason: "no control URL is configured", hint }];
  }
  const planned: (Trial | Missing)[] = fields.map((field) =>
    trialOf(survey, config, operation, field),
  );
  const trials = planned.filter((each): each is Trial => !("reason" in each));
  const missing = planned.find((each): each is Missing => "reason" in each);
  const gaps = [...(missing ? [missing] : []), ...(trials.length ? untried(config, url) : [])];
  const hasLures = canaryAddress(config, url) || Object.values(config.addresses).flat().length > 0;
  // These take turns, as writes do, since a remote target's canary has one port.
  const task = {
    target,
    phase: "writes",
    run: (session: Session) => run(session, config, trials),
  } as const;
  return [...(trials.length && hasLures ? [task] : []), ...gaps.map((gap) => ({ target, ...gap }))];
}

/** Sends non-public addresses in each URL field. The control is the same request with a public one. */
export const ssrf: Probe = {
  name: "ssrf",
  plan: (survey) => survey.api.operations.flatMap((operation) => planOperation(survey, operation)),
  async start(session) {
    const address = session.config.ssrf && canaryAddress(session.config.ssrf, session.url);
    // An address that cannot be listened on ends the run before its first request.
    if (address) await (await startCanary(address)).close();
  },
};
