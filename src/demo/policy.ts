import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { PolicyOptions } from "../policy/kind.ts";
import type { DemoPart } from "./part.ts";

const AGENT = 'Agent::"deployment-agent"';
const CALL = 'Action::"mcp:call"';

const permit = (id: string, tool: string) =>
  `@id("${id}")\npermit (principal == ${AGENT}, action == ${CALL}, resource == Tool::"${tool}");\n`;

const ORG = `@id("needs-represented-user")
forbid (principal, action, resource) unless { context has user };
`;
const PRODUCTION_RULE = `@id("production-needs-release-manager")
forbid (principal, action, resource == Tool::"prod-deploy")
unless { context has roles && context.roles.contains("release-manager") };
`;
const DEPLOY = `@id("deploy")
permit (principal == ${AGENT}, action == ${CALL}, resource)
when {
  (resource == Tool::"staging-deploy" && context.env == "staging") ||
  (resource == Tool::"prod-deploy" && context.env == "production")
};
`;

function request(tool: string, env: string) {
  const context = { env, user: "developer" };
  return { principal: AGENT, action: CALL, resource: `Tool::"${tool}"`, context };
}

/** A morning of staging traffic: no production request is in it. */
function stagingLog(): string {
  const traffic = [
    { tool: "staging-deploy", decision: "allow", events: 120 },
    { tool: "restart-service", decision: "allow", events: 14 },
    { tool: "read-logs", decision: "deny", events: 37 },
  ];
  const lines = traffic.flatMap(({ tool, decision, events }) =>
    Array.from({ length: events }, (_, minute) => {
      const time = new Date(Date.UTC(2026, 0, 12, 9, minute)).toISOString();
      return JSON.stringify({ time, ...request(tool, "staging"), decision });
    }),
  );
  return `${lines.join("\n")}\n`;
}

/**
 * Two drafts against one staging log. The first restricts production and changes no logged
 * decision, which proves nothing until a case covers it. The second changes decisions both ways.
 */
export const demo: DemoPart = async ({ mended, directory, run }) => {
  const cases = [
    { name: "staging is allowed", ...request("staging-deploy", "staging"), expect: "allow" },
    { name: "production needs authority", ...request("prod-deploy", "production"), expect: "deny" },
  ];
  const policy = {
    scopes: { org: "org.cedar", workspace: "workspace.cedar" },
    cases: "cases.json",
    replay: { logs: "staging.jsonl" },
  };
  const files = {
    "mustdeny.yaml": JSON.stringify({ name: "deployment-policy", policy }),
    "org.cedar": ORG,
    "org-draft.cedar": ORG + PRODUCTION_RULE,
    "workspace.cedar": DEPLOY + permit("restart-services", "restart-service"),
    "workspace-draft.cedar": DEPLOY + permit("read-logs", "read-logs"),
    "cases.json": JSON.stringify(mended ? cases : cases.slice(0, 1), null, 2),
    "staging.jsonl": stagingLog(),
  };
  for (const [name, text] of Object.entries(files)) await writeFile(join(directory, name), text);

  const replay = (scope: string, more?: PolicyOptions) => {
    const drafts = [`${scope}=${join(directory, `${scope}-draft.cedar`)}`];
    const config = join(directory, "mustdeny.yaml");
    return run({ kind: "policy", config, options: { mode: "replay", drafts, ...more } });
  };
  const reason = "The agent reads logs, and leaves restarts to the platform.";
  const review = { groups: ["*"], intended: true, reason, approver: "platform-lead" };
  return [await replay("org"), await replay("workspace", mended ? { mode: "review", review } : {})];
};
