import { join } from "node:path";
import { folder } from "../../../test/support/folders.ts";
import { loadProject } from "../../project/project.ts";
import { loadSetup } from "../setup.ts";

export const ALLOW_ALL = '@id("all") permit (principal, action, resource);\n';

/** A one-scope project, with `draft` in place of `active` if it is given. */
export function setupOf({ active, draft, entities, schema, gateway }) {
  const policy = {
    scopes: { main: "active.cedar" },
    gateway,
    entities: entities && "entities.json",
    schema: schema && "schema.cedarschema",
  };
  const root = folder({
    "mustdeny.yaml": { policy },
    "active.cedar": active,
    "draft.cedar": draft ?? "",
    "entities.json": entities ?? [],
    "schema.cedarschema": schema ?? "",
  });
  const project = loadProject({ config: join(root, "mustdeny.yaml") });
  return loadSetup(project, draft ? [`main=${join(root, "draft.cedar")}`] : []);
}

export function entity(type, id, attrs = {}, parents = [], tags = {}) {
  return { uid: { type, id }, attrs, parents, tags };
}
