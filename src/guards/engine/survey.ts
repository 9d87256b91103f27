import type { Dispatcher } from "undici";
import { MustdenyError } from "../../core/errors.ts";
import { suggest } from "../../core/words.ts";
import type { PlanContext } from "../../project/kind.ts";
import { matcher } from "../../project/patterns.ts";
import type { Project } from "../../project/project.ts";
import type { KeyPath } from "../../project/source.ts";
import type { GuardsConfig } from "../config.ts";
import { loadApi } from "../openapi/load.ts";
import type { Survey } from "../probes/probe.ts";
import { productionRules } from "../production/rules.ts";
import { findOperation } from "../requests/declared.ts";
import { createRecipes, type Recipes } from "../requests/recipes.ts";
import type { Ground } from "../requests/resources.ts";
import { indexRoutes } from "../requests/slots.ts";

/** All that is known before anything is sent. */
export interface Groundwork extends Ground {
  survey: Survey;
  recipes: Recipes;
  warnings: string[];
}

export function isUrl(place: string): boolean {
  return /^https?:\/\//i.test(place);
}

export function resolvePlace(project: Project, place: string): string {
  return isUrl(place) ? place : project.resolve(place);
}

/** A pattern that matches nothing is a typing mistake. Under `skip`, one that does harm. */
function idlePatterns({ api, config, locate }: Ground): string[] {
  const targets = [...api.operations, ...api.broken].map(({ target }) => target);
  const lists = {
    skip: config.skip,
    allowWrites: config.allowWrites,
    requests: config.requests?.flatMap(({ operation }) => operation),
  };
  return Object.entries(lists).flatMap(([key, patterns]) =>
    (patterns ?? [])
      .filter((pattern) => !targets.some(matcher([pattern])))
      .map((pattern) => {
        const message = `"${pattern}" under ${key} matches no operation.`;
        const hint = suggest(pattern, targets);
        if (key === "skip")
          throw new MustdenyError("config", message, { location: locate([key]), hint });
        return `${message} ${hint ?? ""}`.trim();
      }),
  );
}

/** Checks each operation that the config names outright, and spells it as the document does. */
function checkOperations(ground: Ground): void {
  const { rateLimits, revocation, ssrf } = ground.config;
  const check = <K extends string>(entry: Partial<Record<K, string>>, key: K, ...path: KeyPath) => {
    const target = entry[key];
    if (target) entry[key] = findOperation(ground, target, [...path, key]).target;
  };
  check(revocation ?? {}, "operation", "revocation");
  for (const [at, entry] of (rateLimits ?? []).entries())
    check(entry, "operation", "rateLimits", at);
  for (const [at, entry] of (ssrf?.fields ?? []).entries())
    check(entry, "operation", "ssrf", "fields", at);
  for (const [at, entry] of (ssrf?.triggers ?? []).entries()) {
    check(entry, "operation", "ssrf", "triggers", at);
    check(entry, "trigger", "ssrf", "triggers", at);
  }
}

export async function layGroundwork(
  context: PlanContext,
  config: GuardsConfig,
  dispatcher?: Dispatcher,
): Promise<Groundwork> {
  const { project, signal } = context;
  const api = await loadApi(resolvePlace(project, config.spec), {
    allow: config.allowRefs.map((place) => resolvePlace(project, place)),
    namedAt: project.file ? project.locate(["guards", "spec"]) : undefined,
    signal,
    dispatcher,
  });
  const ground: Ground = {
    api,
    config,
    routes: indexRoutes(api),
    locate: (path) => project.locate(["guards", ...path]),
  };
  checkOperations(ground);
  const recipes = createRecipes(ground);
  const rules = productionRules(project, config);
  return {
    ...ground,
    recipes,
    survey: {
      api,
      config,
      rules,
      resources: recipes.resources,
      recipe: recipes.of,
      recipeAbout: recipes.about,
    },
    warnings: [...api.warnings, ...rules.warnings, ...idlePatterns(ground)],
  };
}
