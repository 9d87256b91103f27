import type { PolicyJson, PolicyToJsonAnswer } from "@cedar-policy/cedar-wasm/nodejs";
import { MustdenyError, throwAll } from "../../core/errors.ts";
import { suggest } from "../../core/words.ts";
import { type Rule, subexpressions } from "./ast.ts";
import { toConstraint, toExpr } from "./from-est.ts";
import { FUNCTIONS } from "./functions.ts";
import type { Link } from "./links.ts";
import { type Statement, splitStatements } from "./statements.ts";
import type { Uid } from "./values.ts";
import { problemsIn, withCedar } from "./wasm.ts";

const MAX_PROBLEMS = 10;

export interface PolicyFile {
  scope: string;
  /** As messages show it. */
  file: string;
  text: string;
}

interface Parsed extends Statement {
  scope: string;
  est: PolicyJson;
  /** Cedar's own name for a policy with no `@id`. */
  ordinal: string;
}

/** A draft repeats most of the policy that was parsed just before it. */
let recent = new Map<string, PolicyToJsonAnswer>();

function parseOne({ text, origin, isTemplate }: Statement): PolicyToJsonAnswer {
  const parser = isTemplate ? "templateToJson" : "policyToJson";
  return recent.get(text) ?? withCedar((cedar) => cedar[parser](text), origin);
}

function parseAll(files: PolicyFile[]): Parsed[] {
  const parsed: Parsed[] = [];
  const problems: MustdenyError[] = [];
  const answers = new Map<string, PolicyToJsonAnswer>();
  const counts = new Map<string, number>();
  for (const { scope, file, text } of files) {
    for (const statement of splitStatements(text, file)) {
      const index = counts.get(scope) ?? 0;
      counts.set(scope, index + 1);
      const answer = parseOne(statement);
      answers.set(statement.text, answer);
      if (answer.type === "success") {
        parsed.push({ ...statement, scope, est: answer.json, ordinal: `policy${index}` });
      } else {
        // What follows the first error in a policy is mostly its echo.
        problems.push(...problemsIn(answer.errors, statement.text, statement.origin).slice(0, 1));
        if (problems.length === MAX_PROBLEMS) throwAll(problems);
      }
    }
  }
  throwAll(problems);
  recent = answers;
  return parsed;
}

function toRule({ est, scope, origin, text, ordinal }: Parsed, link?: Link): Rule {
  const fail = (message: string): never => {
    throw new MustdenyError("input", message, { location: link?.locate() ?? origin });
  };
  const slots: Record<string, Uid> = {};
  const fill = (slot: string) => {
    slots[slot] = link?.slots[slot] ?? fail(`The link gives no entity for ${slot}.`);
    return slots[slot];
  };
  const annotations = Object.entries(est.annotations ?? {}).map(([key, value]) => [
    key,
    value ?? "",
  ]);
  const name = link?.id ?? (est.annotations?.id || undefined);
  const rule: Rule = {
    id: name ?? `${scope}/${ordinal}`,
    ...(name && { name }),
    scope,
    ...origin,
    text,
    ...(link && { slots }),
    annotations: Object.fromEntries(annotations),
    effect: est.effect,
    principal: toConstraint(est.principal, fill),
    action: toConstraint(est.action, fill),
    resource: toConstraint(est.resource, fill),
    conditions: est.conditions.map(({ kind, body }) => ({ kind, body: toExpr(body) })),
  };
  for (const slot of Object.keys(link?.slots ?? {})) {
    if (!slots[slot]) fail(`The template has no slot ${slot}.`);
  }
  for (const expr of rule.conditions.flatMap(({ body }) => subexpressions(body))) {
    if (expr.op === "call" && !FUNCTIONS.has(expr.name)) {
      fail(`${expr.name}() is for partial evaluation, and cannot decide a request.`);
    }
  }
  return rule;
}

function namesOf({ est, scope, ordinal }: Parsed): string[] {
  return est.annotations?.id ? [est.annotations.id] : [ordinal, `${scope}/${ordinal}`];
}

function templateOf(link: Link, templates: Parsed[]): Parsed {
  const [template, rival] = templates.filter((one) => namesOf(one).includes(link.template));
  if (template && !rival) return template;
  const message = `${rival ? "More than one" : "No"} template has the id "${link.template}".`;
  throw new MustdenyError("input", message, {
    location: link.locate(),
    hint: rival ? "Give each an @id." : suggest(link.template, templates.flatMap(namesOf)),
  });
}

/**
 * The rules of these files, then one for each link. Where a draft is to replace some of the files,
 * a link may be for a template that only the draft has, and is left out.
 */
export function parsePolicy(
  files: PolicyFile[],
  links: Link[] = [],
  { superseded = false, warnings = [] }: { superseded?: boolean; warnings?: string[] } = {},
): Rule[] {
  const parsed = parseAll(files);
  const templates = parsed.filter(({ isTemplate }) => isTemplate);
  const names = new Set(templates.flatMap(namesOf));
  const linked = new Set(links.map(({ template }) => template));
  for (const template of superseded ? [] : templates) {
    if (namesOf(template).some((name) => linked.has(name))) continue;
    const subject = `${namesOf(template).at(-1)} (${template.origin.file}:${template.origin.line})`;
    warnings.push(`The template ${subject} has no link, so it decides nothing.`);
  }
  const rules = [
    ...parsed.filter(({ isTemplate }) => !isTemplate).map((policy) => toRule(policy)),
    ...links
      .filter(({ template }) => !superseded || names.has(template))
      .map((link) => toRule(templateOf(link, templates), link)),
  ];
  const repeats = new Map<string, number>();
  for (const rule of rules) {
    const base = rule.id;
    let n = repeats.get(base) ?? 0;
    while (repeats.has(rule.id)) rule.id = `${base}#${++n}`;
    repeats.set(base, n).set(rule.id, 1);
  }
  return rules;
}
