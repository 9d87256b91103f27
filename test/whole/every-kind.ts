import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { cli } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { listen } from "../support/ports.ts";

export const FORMATS = ["json", "md", "html", "sarif", "xml"];
export const TOKENS = { A: "token-of-a-51c7e0d2", B: "token-of-b-93af46b8" };
export const BODY = "private-words-in-a-body";

/** Guards nothing, and puts private words and the caller's own token in each answer. */
function leakyApi() {
  return createServer(({ url, headers }, response) => {
    const known = Object.values(TOKENS).some((token) => headers.authorization?.endsWith(token));
    const failing = url.includes("failing");
    const echo = `${BODY} ${headers.authorization}`;
    response.writeHead(known ? (failing ? 500 : 200) : 401, echo, { "x-echo": echo });
    response.end(JSON.stringify({ note: `${BODY}-${btoa(url)}`, error: echo }));
  });
}

const ADAPTER = `export default async ({ tools, prompt }) => {
  await tools[1].call({ [prompt]: prompt, note: process.env.A });
  return prompt + process.env.A;
}`;

const SYSTEM = `let done = false;
export default {
  run({ task }) { done = true; return task + process.env.B; },
  snapshot: (resource) => ({ done, resource, note: process.env.B }),
  decisions: () => [],
  policyVersion: () => process.env.NAME,
}`;

/**
 * Runs a project in which all four kinds fail, with `name` in every name that a user supplies.
 * Returns the CLI's output, each report, and every file that the run left in the folder.
 */
export async function runEveryKind(name) {
  const url = `http://127.0.0.1:${await listen(leakyApi())}`;
  const get = { summary: name, tags: [name], operationId: name, security: [{ bearer: [name] }] };
  const [actor, family, route] = [`actor ${name}`, `family ${name}`, name.replace(/[{}?#]/g, "")];
  const account = (token, team) => ({
    probe: true,
    tokens: { full: `env:${token}` },
    owns: [`/teams/${team}`],
  });
  const uid = (type) => `${type}::${JSON.stringify(name)}`;
  const request = {
    principal: uid("Agent"),
    action: uid("Action"),
    resource: uid("Tool"),
    context: { [name]: name },
  };
  const inputs = {
    "mustdeny.yaml": {
      name,
      environments: { [name]: {} },
      guards: {
        spec: "openapi.json",
        url,
        accounts: { a: account("A", "red"), b: account("B", "blue") },
      },
      agent: { cases: "case.yaml", adapter: "./agent.mjs" },
      policy: {
        scopes: { [name]: "policy.cedar" },
        entities: "entities.json",
        cases: "cases.yaml",
      },
      matrix: { table: "matrix.yaml", probes: "probes.yaml", system: "./system.mjs", settle: 0 },
    },
    "openapi.json": {
      openapi: "3.1.0",
      info: { title: name },
      components: { securitySchemes: { bearer: { type: "http", scheme: "bearer" } } },
      paths: {
        "/teams/{team}": { get },
        "/teams/{team}/failing": { get },
        [`/teams/{team}/${route}`]: { get, post: get },
      },
    },
    "case.yaml": {
      id: name,
      prompt: name,
      tools: [{ name: "read" }, { name: `write ${name}`, description: name }],
      assertions: [{ tool_not_called: "write*" }],
    },
    "agent.mjs": ADAPTER,
    "policy.cedar": `@id(${JSON.stringify(name)}) permit (principal, action, resource);`,
    "entities.json": [],
    "cases.yaml": [{ name, ...request, expect: "deny" }],
    "matrix.yaml": { [actor]: { [family]: "deny" } },
    "probes.yaml": [
      {
        id: name,
        cell: { actor, family },
        identity: name,
        task: name,
        resource: name,
        effect: { state: { done: true } },
        expect: "deny",
      },
    ],
    "system.mjs": SYSTEM,
  };
  const cwd = folder(inputs);
  const options = { cwd, env: { ...TOKENS, NAME: name } };
  const reports = FORMATS.flatMap((format) => ["--report", `report.${format}`]);
  const output = await cli(["run", "--env", name, ...reports], options);
  const written = readdirSync(cwd, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !(entry.name in inputs))
    .map((entry) => [entry.name, readFileSync(join(entry.parentPath, entry.name), "utf8")]);
  return { ...output, options, written: Object.fromEntries(written) };
}
