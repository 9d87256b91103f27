import type { Simulation } from "../core/evidence/policy.ts";
import type { Project } from "../project/project.ts";
import { toJson } from "./cedar/json.ts";
import type { Request } from "./cedar/request.ts";
import { convertRequest, jsonSafe, type LooseRequest, qualifyRequest } from "./requests.ts";
import { ruleOn } from "./ruling.ts";
import { loadSetup } from "./setup.ts";

/** The flags of `policy simulate`. Entities are bare names or Cedar text. */
export interface SimulateOptions extends Omit<LooseRequest, "principal"> {
  agent: string;
  /** Each is `SCOPE=PATH`. */
  drafts?: string[];
}

function received({ principal, action, resource, context, entities = [] }: Request) {
  return jsonSafe({
    principal: principal.text,
    action: action.text,
    resource: resource.text,
    context: toJson(context),
    entities: entities.map(({ uid, attrs, tags, parents }) => ({
      uid: uid.text,
      attrs: toJson(attrs),
      tags: toJson(tags),
      parents: parents.map(({ text }) => text),
    })),
  }) as Simulation["request"];
}

/** Decides one request. With a draft, the decision is the draft's and `active` stands beside it. */
export function simulate(project: Project, options: SimulateOptions): Simulation {
  const { agent, drafts, ...loose } = options;
  const setup = loadSetup(project, drafts);
  const { active, candidate } = setup;
  const converted = convertRequest(setup, qualifyRequest(setup, { ...loose, principal: agent }));
  const ruling = ruleOn(setup, candidate, converted);
  return {
    ...ruling,
    warnings: [...setup.warnings, ...ruling.warnings],
    policy: candidate.identity,
    active:
      candidate === active
        ? undefined
        : { ...ruleOn(setup, active, converted), policy: active.identity },
    gateway: setup.config.gateway,
    request: received(converted.request),
    dropped: converted.dropped.map(({ origin, reason }) => ({ path: origin.join("."), reason })),
    note: "The identity and any claims were taken as given. No token was checked.",
  };
}
