import type * as Cedar from "@cedar-policy/cedar-wasm/nodejs";
import type { Rule } from "./ast.ts";
import { toJson } from "./json.ts";
import type { Entity, Request } from "./request.ts";
import type { Uid } from "./values.ts";

const uidJson = ({ type, id }: Uid): Cedar.TypeAndId => ({ type, id });

/**
 * The rules as they were written, each named by its index: Cedar ignores `@id`, which two
 * rules may share. The template of a link is "tN".
 */
export function policySetJson(rules: readonly Rule[]): Cedar.PolicySet {
  const staticPolicies: Record<string, string> = {};
  const templateIds = new Map<string, string>();
  const templateLinks: Cedar.TemplateLink[] = [];
  for (const [index, { text, slots }] of rules.entries()) {
    if (!slots) {
      staticPolicies[index] = text;
      continue;
    }
    const templateId = templateIds.get(text) ?? `t${index}`;
    templateIds.set(text, templateId);
    const values = Object.entries(slots).map(([slot, uid]) => [slot, uidJson(uid)]);
    templateLinks.push({ templateId, newId: String(index), values: Object.fromEntries(values) });
  }
  const templates = Object.fromEntries([...templateIds].map(([text, id]) => [id, text]));
  return { staticPolicies, templates, templateLinks };
}

export function entityJson({ uid, attrs, tags, parents }: Entity): Cedar.EntityJson {
  return {
    uid: uidJson(uid),
    attrs: toJson(attrs) as Cedar.Context,
    parents: parents.map(uidJson),
    ...(tags.size > 0 && { tags: toJson(tags) as Cedar.Context }),
  };
}

export function requestJson({ principal, action, resource, context }: Request) {
  return {
    principal: uidJson(principal),
    action: uidJson(action),
    resource: uidJson(resource),
    context: toJson(context) as Cedar.Context,
  };
}
