import { createServer } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { run } from "../../../src/runner/run.ts";
import { folder } from "../../support/folders.ts";
import { listen } from "../../support/ports.ts";

export const TOKENS = { a: "token-of-account-a", b: "token-of-account-b" };
export const accounts = (a = {}, b = {}) => ({
  a: { probe: true, tokens: { full: "file:a", ...a } },
  b: { probe: true, tokens: { full: "file:b", ...b } },
});
export const signedIn = ({ token }) => Object.values(TOKENS).includes(token);
export const get = (more = {}) => ({ get: { responses: { 200: { description: "" } }, ...more } });

/**
 * A small API that is unlike the sample. `answer(request)` gives a status, or
 * `[status, headers, body]`; by default, 200 with a valid token and 401 without.
 */
export async function target(answer = (_) => undefined, { document = {}, tls } = {}) {
  const requests = [];
  async function handle(incoming, response) {
    const { pathname: path, searchParams: query } = new URL(incoming.url, "http://localhost");
    const { method, headers } = incoming;
    const token = headers.authorization?.replace(/^Bearer /, "");
    const request = { method, path, query, headers, token, body: await text(incoming) };
    requests.push(request);
    const given = (await answer(request)) ?? (signedIn(request) ? 200 : 401);
    const [status, extra, body = { for: token }] = [given].flat();
    response.writeHead(status, { "content-type": "application/json", ...extra });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  }
  const port = await listen(tls ? createHttpsServer(tls, handle) : createServer(handle));
  const url = `${tls ? "https" : "http"}://127.0.0.1:${port}`;

  const project = (guards = {}, files = {}) =>
    folder({
      "mustdeny.yaml": {
        guards: {
          spec: "openapi.json",
          url,
          accounts: accounts(),
          ceilings: { requestsPerSecond: 2000 },
          ...guards,
        },
      },
      "openapi.json": {
        openapi: "3.0.3",
        info: { title: "Notes", version: "1" },
        components: { securitySchemes: { key: { type: "http", scheme: "bearer" } } },
        security: [{ key: [] }],
        paths: { "/notes": get() },
        ...document,
      },
      ...TOKENS,
      ...files,
    });
  const probe = (name, guards, files) =>
    run({ kind: "guards", config: join(project(guards, files), "mustdeny.yaml"), only: [name] });
  return { url, requests, project, probe };
}

export const verdicts = ({ results }) => results.map(({ verdict }) => verdict);
export const reasons = ({ coverage }) => coverage.gaps.map(({ reason }) => reason).join("\n");
