import { cli } from "../support/cli.ts";
import { folder } from "../support/folders.ts";

const HEAD = {
  principal: 'Agent::"bot"',
  action: 'Action::"call"',
  resource: 'Tool::"pay"',
};
export const limit = (n) =>
  `@id("limit")\npermit (principal, action, resource) when { context.amount <= ${n} };\n`;
export const FROZEN =
  '@id("frozen")\nforbid (principal, action, resource) when { context has frozen };\n';

export const caseOf = (name, context, expect, more) => ({
  name,
  ...HEAD,
  context,
  expect,
  ...more,
});
export const event = (context, decision, time = "2026-01-12T09:00:00Z") =>
  `${JSON.stringify({ time, ...HEAD, context, decision })}\n`;

/** Two scopes, and a way to run `mustdeny policy …` in their folder. */
export function project(files = {}, config = {}) {
  const scopes = { org: "org.cedar", workspace: "workspace/" };
  const cwd = folder({
    "mustdeny.yaml": {
      policy: { scopes, entities: "entities.json", cases: "cases.yaml", ...config },
    },
    "org.cedar": FROZEN,
    "workspace/pay.cedar": limit(500),
    "entities.json": [],
    "cases.yaml": [caseOf("small", { amount: 10 }, "allow")],
    ...files,
  });
  return { cwd, policy: (...args) => cli(["policy", ...args.flat()], { cwd }) };
}

export const verdicts = (run) => run.results.map(({ probe, verdict }) => `${probe} ${verdict}`);
