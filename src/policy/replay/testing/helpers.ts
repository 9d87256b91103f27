import { join } from "node:path";
import { folder } from "../../../../test/support/folders.ts";
import { entitiesOf, rulesOf } from "../../cedar/testing/helpers.ts";
import { replay } from "../replay.ts";
import { replaySettings } from "../settings.ts";

export const PERMIT = '@id("all") permit (principal, action, resource);';

export const forbid = (condition) =>
  `${PERMIT} @id("new") forbid (principal, action, resource) when { ${condition} };`;

export const event = (overrides = {}) => ({
  time: "2026-03-01T09:00:00Z",
  principal: 'Agent::"a"',
  action: 'Action::"call"',
  resource: 'Tool::"t"',
  context: { env: "staging" },
  decision: "allow",
  ...overrides,
});

export const jsonLines = (lines) =>
  lines.map((line) => `${typeof line === "string" ? line : JSON.stringify(line)}\n`).join("");

/** A job for one log, given as its lines or its bytes. */
export function jobOf(log, { active = PERMIT, draft = active, entities, settings, ...rest } = {}) {
  const content = Array.isArray(log) ? jsonLines(log) : log;
  return {
    active: rulesOf(active),
    draft: rulesOf(draft),
    entities: entitiesOf(entities),
    gateway: "cedar",
    files: [join(folder({ log: content }), "log")],
    ...replaySettings.parse(settings ?? {}),
    ...rest,
  };
}

export const replayOf = (log, options) => replay(jobOf(log, options), { threads: 1 });

/** The counts that are not zero, less the totals. */
export function countsOf({ counts: { events: _, refereed: __, ...counts } }) {
  return Object.fromEntries(Object.entries(counts).filter(([, count]) => count > 0));
}
