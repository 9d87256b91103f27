import { MustdenyError } from "../core/errors.ts";
import type { PolicyIdentity } from "../core/evidence/policy.ts";
import { readText } from "../project/files.ts";
import type { Project } from "../project/project.ts";
import type { Rule } from "./cedar/ast.ts";
import { readEntities } from "./cedar/entities.ts";
import { compile } from "./cedar/evaluator.ts";
import { readLinks } from "./cedar/links.ts";
import { parsePolicy } from "./cedar/parse.ts";
import type { Answer, Entities, Request } from "./cedar/request.ts";
import { readSchema, type Schema } from "./cedar/schema.ts";
import { validateRules } from "./cedar/validate.ts";
import { type PolicyConfig, policySection } from "./config.ts";
import type { Gateway } from "./gateways/gateway.ts";
import { gateways } from "./gateways/index.ts";
import { identify, type Surroundings } from "./identity.ts";
import { isEmpty, readDrafts, readScope, type ScopeFile } from "./scopes.ts";

/** All scopes together. */
export interface Policy {
  identity: PolicyIdentity;
  files: ScopeFile[];
  rules: Rule[];
  answer(request: Request): Answer;
}

/** A project's policy, read and checked. Without a draft, `candidate` is `active` itself. */
export interface Setup {
  project: Project;
  config: PolicyConfig;
  gateway: Gateway;
  schema: Schema | undefined;
  entities: Entities;
  surroundings: Surroundings;
  active: Policy;
  candidate: Policy;
  warnings: string[];
}

/** Decides requests by these rules, treating an error as the gateway does. */
export function answerer(
  rules: Rule[],
  { gateway, entities }: Pick<Setup, "gateway" | "entities">,
): Policy["answer"] {
  const decide = compile(rules);
  return (request) => {
    const answer = decide(request, entities);
    const overruled = gateway.errorDenies && answer.errors.length > 0;
    if (!overruled || answer.decision === "deny") return answer;
    return { ...answer, decision: "deny", reasons: [] };
  };
}

function visibleEntities(stored: Entities, { visible }: Gateway, warnings: string[]): Entities {
  if (!visible) return stored;
  const seen = new Map([...stored].map(([key, entity]) => [key, visible(entity)]));
  const hidden = [...stored].find(([key, { attrs, parents }]) => {
    const shown = seen.get(key);
    return shown?.attrs.size !== attrs.size || shown.parents.length !== parents.length;
  });
  if (hidden) {
    warnings.push(
      `The gateway builds entities such as ${hidden[0]} from each call, so rules do not see their stored attributes and parents.`,
    );
  }
  return seen;
}

export function loadSetup(project: Project, drafts: string[] = []): Setup {
  const config = project.section("policy", policySection);
  const gateway = gateways[config.gateway];
  const warnings: string[] = [];
  const surroundings: Surroundings = { gateway: config.gateway };

  function read<T>(key: "schema" | "links" | "entities", reader: (path: string) => T) {
    const named = config[key];
    if (named === undefined) return undefined;
    const path = project.resolve(named);
    const namedAt = project.locate(["policy", key]);
    surroundings[key] = readText(path, { namedAt, maxBytes: 64 * 1024 * 1024 });
    return reader(path);
  }
  const schema = read("schema", readSchema);
  const links = read("links", readLinks);
  const stored = read("entities", (path) => readEntities(path, schema));
  const entities = visibleEntities(stored ?? readEntities(undefined, schema), gateway, warnings);

  const scopes = new Map<string, ScopeFile[]>();
  for (const [scope, paths] of Object.entries(config.scopes)) {
    const namedAt = project.locate(["policy", "scopes", scope]);
    const files = readScope(scope, paths.map(project.resolve), namedAt);
    if (isEmpty(files)) warnings.push(`The scope "${scope}" holds no rule.`);
    scopes.set(scope, files);
  }
  const drafted = readDrafts(drafts, [...scopes.keys()]);
  const activeFiles = new Set([...scopes.values()].flat().map(({ file }) => file));
  for (const { file } of [...drafted.values()].flat()) {
    if (activeFiles.has(file)) warnings.push(`The draft ${file} is part of the active policy too.`);
  }

  function build(replacements: Map<string, ScopeFile[]>): Policy {
    const effective = new Map([...scopes, ...replacements]);
    const files = [...effective.values()].flat();
    const rules = parsePolicy(files, links, {
      superseded: replacements.size < drafted.size,
      warnings,
    });
    if (schema) validateRules(rules, schema);
    const identity = identify(effective, surroundings, [...replacements.keys()]);
    return { identity, files, rules, answer: answerer(rules, { gateway, entities }) };
  }
  const active = build(new Map());
  const candidate = drafted.size > 0 ? build(drafted) : active;
  if (isEmpty(candidate.files)) {
    throw new MustdenyError("config", "No scope holds a rule.", {
      location: project.locate(["policy", "scopes"]),
      hint: "A scope is a Cedar file, or a folder of .cedar files.",
    });
  }
  return { project, config, gateway, schema, entities, surroundings, active, candidate, warnings };
}
