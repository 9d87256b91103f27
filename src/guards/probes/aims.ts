import type { AccountName } from "../../core/evidence/guards.ts";
import { Unsendable } from "../client/halts.ts";
import { stemOf } from "../fixtures/instance.ts";
import { optionalMentions } from "../requests/mentions.ts";
import type { Recipe } from "../requests/recipe.ts";
import { lineOf, type Resource } from "../requests/resources.ts";
import { type Ref, refsOf } from "../requests/template.ts";
import type { Session, Survey } from "./probe.ts";

/** One way for A to name B's object in a request. */
export interface Aim {
  what: string;
  recipe: Recipe;
  owner(ref: Ref): AccountName;
  /** The request is valid without the field that names B's object, or if that matches nothing. */
  optional?: boolean;
  /** The operation may not apply to it, as to a second object of the kind, so only a failure counts. */
  extra?: boolean;
}

const isKin = (one: Resource, other: Resource) => lineOf(one).has(other) || lineOf(other).has(one);

function pathAims(recipe: Recipe): Aim[] {
  const chain = [...new Set(recipe.path.map(({ resource }) => resource))].filter(
    (each) => !each.shared,
  );
  return chain.map((first, at) => {
    const theirs = chain.slice(at);
    const ours = chain.slice(0, at);
    // A field that must agree with the path goes with it; any other stays A's, as an attacker's would.
    const follows = (resource: Resource) =>
      !ours.includes(resource) && theirs.some((each) => isKin(each, resource));
    return {
      what:
        at === 0
          ? "B's object in the path"
          : `B's ${first.nouns[0]} under A's own ${ours.at(-1)?.nouns[0]}`,
      recipe,
      owner: ({ resource }) => (follows(resource) ? "b" : "a"),
    };
  });
}

/** A route may check the tenant or parent that a field names, and then trust the id in its path. */
function pathAloneAims({ recipe, owner }: Aim): Aim[] {
  const field = recipe.fields.find(
    (ref) => owner(ref) === "b" && !ref.resource.shared && ref.resource !== recipe.resource,
  );
  if (!field) return [];
  return [
    {
      what: `B's object in the path, with A's own ${field.resource.nouns[0]} in a field`,
      recipe,
      owner: (ref) =>
        recipe.path.includes(ref) || ref.resource === recipe.resource ? owner(ref) : "a",
      extra: true,
    },
  ];
}

function fieldAim(recipe: Recipe, aimed: Ref, optional?: boolean): Aim {
  const inBody = refsOf(recipe.values.body).includes(aimed);
  const inQuery = refsOf(recipe.values.query).includes(aimed);
  const what = `B's ${aimed.resource.nouns[0]} in ${inBody ? "the body" : inQuery ? "the query" : "a header"}`;
  return { what, recipe, optional, owner: (ref) => (ref === aimed ? "b" : "a") };
}

/** Every place where the document lets a caller name an object. */
export function aimsOf(survey: Survey, recipe: Recipe): Aim[] {
  const { operation, role, resource: subject } = recipe;
  const fields = recipe.fields.filter(({ resource }) => !resource.shared && resource !== subject);
  // A read by a list of ids leaves out those that it does not find, as a filter does.
  const lists =
    role === "read" ? Object.values(recipe.values.query ?? {}).filter(Array.isArray) : [];
  const filters = refsOf(lists);
  const inPath = pathAims(recipe);
  const aims = [
    ...inPath,
    ...inPath.slice(0, 1).flatMap(pathAloneAims),
    ...fields.map((ref) => fieldAim(recipe, ref, filters.includes(ref))),
  ];
  if (recipe.path.length === 0 && fields.length > 1) {
    aims.push({ what: "B's objects in every field", recipe, owner: () => "b" });
  }
  for (const field of optionalMentions(recipe, survey.resources)) {
    const wider = survey.recipe(operation, [field]);
    if (!("reason" in wider))
      aims.push(...refsOf(field.value).map((ref) => fieldAim(wider, ref, true)));
  }
  // A second object of the same kind may be guarded in another way, as a draft is from a post.
  const last = role === "read" ? recipe.path.at(-1)?.resource : undefined;
  for (const other of survey.resources) {
    if (!last?.slot || other === last || other.slot?.shape !== last.slot.shape) continue;
    const about = survey.recipeAbout(operation, other);
    if (!("reason" in about) && about.path.at(-1)?.resource === other) {
      aims.push(...pathAims(about).map((aim) => ({ ...aim, extra: true })));
    }
  }
  return aims;
}

export function aimedRefs({ recipe, owner }: Aim): Ref[] {
  return [...recipe.path, ...recipe.fields].filter(
    (ref) => owner(ref) === "b" && !ref.resource.shared,
  );
}

/** Whether a write mentions an object in a field, under a path that names the object's parent. */
function writesWithinParent({ recipe }: Aim, resource: Resource): boolean {
  const inPath = recipe.path.map((ref) => ref.resource);
  return (
    recipe.role !== "read" &&
    !inPath.includes(resource) &&
    resource.parents.some((parent) => inPath.includes(parent))
  );
}

/** Throws `Unsendable` where B's id, as this aim sends it, would name an object of A's own. */
export async function checkDistinct({ fixtures }: Session, aim: Aim): Promise<void> {
  const refs = aimedRefs(aim);
  const outermost = refs.filter(
    ({ resource }) =>
      !refs.some((other) => other.resource !== resource && lineOf(resource).has(other.resource)),
  );
  for (const resource of new Set(outermost.map((ref) => ref.resource))) {
    const keys = outermost.filter((ref) => ref.resource === resource).map(({ key }) => key);
    const [a, b] = [fixtures.get(resource, "a"), fixtures.get(resource, "b")];
    const isName = b && keys.every((key) => b.ids[key]?.text.toLowerCase().includes(stemOf(b)));
    if (isName && resource.fixture && writesWithinParent(aim, resource)) {
      throw new Unsendable({
        reason: `${aim.what} was not tried: within A's own parent, that name is A's to take`,
      });
    }
    const equal = keys.every((key) => a?.ids[key] && a.ids[key].text === b?.ids[key]?.text);
    if (equal || (keys.some((key) => /^\d/.test(key)) && (await fixtures.clashes(resource)))) {
      throw new Unsendable({
        reason: `${aim.what} was not tried: A has an object of its own with that id`,
        hint: resource.fixture ? undefined : "accounts.b.owns: an object whose id A does not use",
      });
    }
  }
}
