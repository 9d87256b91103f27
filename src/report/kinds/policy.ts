import { formatLocation } from "../../core/errors.ts";
import type {
  EventGroup,
  PolicyCase,
  PolicyDetails,
  PolicyIdentity,
  PolicyRun,
  RuleRef,
} from "../../core/evidence/policy.ts";
import { count } from "../../core/words.ts";
import type { Block, KindReport } from "../blocks.ts";

type Fact = [string, string];

const TERMINAL_ROWS = 10;

export function describeRule({ effect, id, scope, file, line }: RuleRef): string {
  return `${effect} ${id} (scope ${scope}, ${file}:${line})`;
}

export function describeIdentity({ hash, replaced, unchanged }: PolicyIdentity): string {
  const kept = unchanged.join(", ");
  const scopes =
    replaced.length === 0 ? kept : `replaced: ${replaced.join(", ")}; unchanged: ${kept || "none"}`;
  return `${hash.slice(0, 19)} (${scopes})`;
}

/** A list item of a cases file. JSON is YAML too, so it serves for whatever needs quoting. */
export function caseYaml(witness: PolicyCase): string {
  const plain = /^[A-Za-z][\w ./:-]*(::"[\w ./:@-]*")?$/;
  const lines = Object.entries(witness).map(([key, value]) => {
    const bare =
      typeof value === "string" &&
      plain.test(value) &&
      !/: |:$| $|^(true|false|null)$/i.test(value);
    return `${key}: ${bare ? value : JSON.stringify(value)}`;
  });
  return `- ${lines.join("\n  ")}`;
}

function policyFacts({ active, candidate, gateway }: PolicyDetails): Fact[] {
  const draft: Fact[] =
    candidate.replaced.length > 0 ? [["Draft", describeIdentity(candidate)]] : [];
  return [["Active", describeIdentity(active)], ...draft, ["Gateway", gateway]];
}

function replayFacts(details: PolicyDetails): Fact[] {
  const { events = 0, logs = [], window = {}, filters = {} } = details;
  const figure = (n = 0) => n.toLocaleString("en-US");
  const asked = [window.since && `since ${window.since}`, window.until && `until ${window.until}`];
  const facts: Fact[] = [
    [
      "Events",
      `${figure(events)} from ${logs.length > 3 ? count(logs.length, "file") : logs.join(", ")}`,
    ],
    ["Seen", window.first ? `${window.first} to ${window.last}` : ""],
    ["Window", asked.filter(Boolean).join(" ")],
    [
      "Filters",
      Object.entries(filters)
        .map(([field, patterns]) => `${field}=${patterns.join("|")}`)
        .join(", "),
    ],
    ["Unchanged", figure(details.unchanged)],
    ["Allow to deny", figure(details.allowToDeny)],
    ["Deny to allow", figure(details.denyToAllow)],
    [
      "Not compared",
      (["unknown", "drift", "unreadable"] as const)
        .map((key) => `${figure(details[key])} ${key}`)
        .join(", "),
    ],
    [
      "Left out",
      details.filtered ? `${count(details.filtered, "event")}, by the window and filters` : "",
    ],
    ...(details.closedBlindSpots ?? []).map(
      ({ policy, closedBy }): Fact => [
        "Blind spot",
        `${policy}: closed by ${closedBy === undefined ? "a review" : `the case "${closedBy}"`}`,
      ],
    ),
    ["Review", details.recorded ?? ""],
  ];
  return facts.filter(([, value]) => value);
}

function groupTable(title: string, groups: EventGroup[]): Block[] {
  const rows = groups.map(({ count, requestClass, cause, review }) => [
    count.toLocaleString("en-US"),
    requestClass,
    cause,
    review
      ? `${review.intended ? "intended" : "unintended"} (${review.approver}): ${review.reason}`
      : "none",
  ]);
  return rows.length > 0
    ? [{ title, columns: ["Count", "Requests", "Cause", "Review"], rows }]
    : [];
}

function replayBlocks(details: PolicyDetails, terminal: boolean): Block[] {
  const { groups, blindSpots = [] } = details;
  if (!groups) return [];
  const of = (...kinds: EventGroup["kind"][]) => groups.filter(({ kind }) => kinds.includes(kind));
  const witnesses = blindSpots.flatMap(({ witness }) => (witness ? [caseYaml(witness)] : []));
  // A terminal has just listed every group that is not settled.
  const tables = [
    ...groupTable("Deny to allow", of("denyToAllow")),
    ...groupTable("Allow to deny", of("allowToDeny")),
    ...groupTable("Not compared", of("unknown", "drift", "unreadable")),
  ];
  const title = "Witnesses: add each to the cases, if its decision is the one that you want";
  return [
    { title: "Replay", facts: replayFacts(details) },
    ...(terminal ? [] : tables),
    ...(witnesses.length > 0 ? [{ title, code: witnesses.join("\n"), language: "yaml" }] : []),
  ];
}

function mutationBlocks(
  { mutations, unexercised = [] }: PolicyDetails,
  terminal: boolean,
): Block[] {
  if (!mutations) return [];
  const { total, unnoticed } = mutations;
  const title = `The cases notice ${total - unnoticed.length} of ${count(total, "mutation")}`;
  if (unnoticed.length === 0) return [{ title, list: [] }];
  // What escapes in a rule that the cases do reach says the most, so it goes first.
  const idle = new Set(unexercised.map(({ id }) => id));
  const list = unnoticed
    .toSorted((a, b) => Number(idle.has(a.rule.id)) - Number(idle.has(b.rule.id)))
    .map(({ rule, change }) => `${rule.id} (${formatLocation(rule)}): ${change}`);
  const left = terminal ? list.splice(TERMINAL_ROWS).length : 0;
  return [
    {
      title: `${title}. Not noticed:`,
      list: left ? [...list, `and ${left} more: see --json`] : list,
    },
  ];
}

function gateBlocks({ gate }: PolicyDetails): Block[] {
  if (!gate) return [];
  const { checks, untested, record } = gate;
  const facts: Fact[] = [
    ["Cases decide as expected", checks.cases],
    ["Changes are reviewed", checks.changes],
    ["Live checks passed", checks.live],
    ["Release record", record],
  ];
  return [
    { title: "Gate", facts },
    ...(untested.length > 0 ? [{ title: "Untested", list: untested }] : []),
  ];
}

function groupLines({ id, rules, examples, review }: EventGroup): string[] {
  return [
    ...rules.map((rule) => `rule: ${describeRule(rule)}`),
    ...examples.slice(0, 2).flatMap(({ location, request }) => {
      if (!request) return [];
      const { principal, action: _, resource, ...rest } = request;
      return `${formatLocation(location)}: ${principal} on ${resource} ${JSON.stringify(rest)}`;
    }),
    ...(review ? [] : [`settle it with: policy review --group ${id}`]),
  ];
}

export const report: KindReport<PolicyRun> = {
  unit: () => "rule",

  blocks: ({ details }, medium) => [
    { title: "Policy", facts: policyFacts(details) },
    ...mutationBlocks(details, medium === "terminal"),
    ...replayBlocks(details, medium === "terminal"),
    ...gateBlocks(details),
  ],

  explain({ evidence: { ruling, active, group } }) {
    if (group) return groupLines(group);
    if (!ruling) return [];
    return [
      ...ruling.rules.map((rule) => `decided by ${describeRule(rule)}`),
      ...ruling.errors.map(({ rule, message }) => `error in ${describeRule(rule)}: ${message}`),
      ...ruling.warnings,
      ...(active ? [`the active policy gives ${active.decision}`] : []),
    ];
  },
};
