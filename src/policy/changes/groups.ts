import { groupBy } from "../../core/collections.ts";
import type { EventGroup, PolicyRequest } from "../../core/evidence/policy.ts";
import { digest } from "../identity.ts";
import type { Example, Group, RequestClass, Tally } from "../replay/tally.ts";
import { refOf } from "../rules.ts";
import type { Policy, Setup } from "../setup.ts";

export const PROBES: Record<EventGroup["kind"], string> = {
  denyToAllow: "deny_to_allow",
  allowToDeny: "allow_to_deny",
  drift: "drift",
  unknown: "unknown",
  unreadable: "unreadable",
};

function idOf(kind: EventGroup["kind"], ...key: unknown[]): string {
  return `${PROBES[kind]}:${digest(key).slice(0, 10)}`;
}

function exampleOf(example: Example) {
  const { file, line, time, correlationId, principal, action, resource, context, claims } = example;
  const request = { principal, action, resource, context, arguments: example.arguments, claims };
  return { location: { file, line }, time, correlationId, request: request as PolicyRequest };
}

const eventsOf = ({ count, examples }: Group) => ({ count, examples: examples.map(exampleOf) });
const classOf = (group: RequestClass) => `${group.principalType} ${group.action} ${group.resource}`;
const by = (ids: string[]) => `by ${ids.join(", ") || "default"}`;

function refs(policy: Policy, ids: string[]) {
  return policy.rules.filter(({ id }) => ids.includes(id)).map(refOf);
}

/** A tally's groups in one shape: what opens first, and within a kind the largest first. */
export function groupsOf({ active, candidate }: Setup, tally: Tally): EventGroup[] {
  const changes = tally.changes.map((group): EventGroup => {
    const { direction, activeRules, draftRules } = group;
    const [was, now] = direction === "allowToDeny" ? ["allowed", "denied"] : ["denied", "allowed"];
    return {
      id: idOf(direction, classOf(group), activeRules, draftRules),
      kind: direction,
      requestClass: classOf(group),
      cause: `was ${was} ${by(activeRules)}, now ${now} ${by(draftRules)}`,
      rules: draftRules.length > 0 ? refs(candidate, draftRules) : refs(active, activeRules),
      ...eventsOf(group),
    };
  });
  const drift = tally.drift.map((group): EventGroup => {
    const { logged, activeRules, draft } = group;
    const verb = logged === "allow" ? "denies" : "allows";
    const changed = draft === logged ? `, and the draft would ${draft}` : "";
    return {
      id: idOf("drift", classOf(group), logged, activeRules, draft),
      kind: "drift",
      requestClass: classOf(group),
      cause: `logged as ${logged}, but the active policy ${verb} ${by(activeRules)}${changed}`,
      rules: refs(active, activeRules),
      ...eventsOf(group),
    };
  });
  const unknown = tally.unknown.map((group): EventGroup => {
    const ids = group.rule === undefined ? [] : [group.rule];
    return {
      id: idOf("unknown", group.rule, group.lacks),
      kind: "unknown",
      requestClass: group.rule === undefined ? "any request" : `requests that reach ${group.rule}`,
      cause: `the log lacks ${group.lacks}`,
      rules: [...refs(candidate, ids), ...refs(active, ids)].slice(0, 1),
      ...eventsOf(group),
    };
  });
  const unreadable = tally.unreadable.map(
    ({ reason, count, places }): EventGroup => ({
      id: idOf("unreadable", reason),
      kind: "unreadable",
      requestClass: [...groupBy(places, ({ file }) => file).keys()].join(", "),
      cause: reason,
      rules: [],
      count,
      examples: places.map((location) => ({ location, problem: reason })),
    }),
  );
  const rank = (group: EventGroup) => Object.keys(PROBES).indexOf(group.kind);
  return [...changes, ...drift, ...unknown, ...unreadable].sort(
    (a, b) => rank(a) - rank(b) || b.count - a.count || (a.id < b.id ? -1 : 1),
  );
}
