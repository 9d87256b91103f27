import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, it } from "vitest";
import { run } from "../../src/runner/run.ts";
import { folder } from "../support/folders.ts";
import { listen } from "../support/ports.ts";
import { findings } from "./support/tracker.ts";

const string = { type: "string" };
const takes = (properties, required) => ({
  requestBody: { content: { "application/json": { schema: { properties, required } } } },
});
const note = takes({ title: string, folder_id: { type: "integer" } }, ["title", "folder_id"]);
const paths = {
  "/folders": { get: {}, post: takes({ name: string }, ["name"]) },
  "/folders/{id}": { get: {} },
  "/notes": {
    get: { parameters: [{ name: "folderId", in: "query", schema: { type: "integer" } }] },
    post: note,
  },
  "/notes/{id}": { get: {}, put: note, delete: {} },
  "/buckets/{name}": { get: {}, put: takes({ about: string }, ["about"]), delete: {} },
  "/log": { get: {} },
  "/search": { get: { parameters: [{ name: "q", in: "query", required: true, schema: string }] } },
};

/** Parents are named in bodies, and each account picks its own buckets' names. */
async function start(faults = []) {
  const store = { folders: new Map(), notes: new Map(), buckets: new Map() };
  const asked = [];
  let count = 100;
  function answer(method, { pathname, searchParams }, owner, body) {
    const [, kind, id] = pathname.split("/");
    const mine = (each, fault) => each && (each.owner === owner || faults.includes(fault));
    const notes = [...store.notes.values()];
    if (kind === "log") return [200, asked.filter((line) => line.owner === owner)];
    asked.push({ owner, line: `${method} ${pathname}` });
    if (kind === "search") {
      const q = searchParams.get("q");
      return [
        200,
        { q, hits: notes.filter((each) => mine(each, "search") && each.title.includes(q)) },
      ];
    }
    if (kind === "notes" && body && !mine(store.folders.get(`${body.folder_id}`), `${method} body`))
      return [404];
    const filter = Number(searchParams.get("folderId"));
    if (filter)
      return [200, notes.filter((each) => each.folder_id === filter && mine(each, "filter"))];
    if (method === "GET" && !id)
      return [200, [...store[kind].values()].filter((each) => mine(each))];
    const key = kind === "buckets" ? `${owner}/${id}` : (id ?? `${++count}`);
    const makes = method === "POST" || (method === "PUT" && kind === "buckets");
    if (!makes && !mine(store[kind].get(key), `${method} path`)) return [404];
    if (method === "DELETE") return store[kind].delete(key) && [204];
    const home = store.folders.get(`${body?.folder_id}`)?.owner ?? owner;
    if (body)
      store[kind].set(key, {
        ...body,
        ...(kind === "buckets" ? { name: id } : { id: Number(key) }),
        owner: home,
      });
    return [method === "POST" ? 201 : 200, store[kind].get(key)];
  }
  const port = await listen(
    createServer(async (request, response) => {
      const body = await text(request);
      const url = new URL(request.url, "http://127.0.0.1");
      const [status, data] = answer(
        request.method,
        url,
        request.headers.authorization.at(-1),
        body && JSON.parse(body),
      );
      response.writeHead(status).end(JSON.stringify(data));
    }),
  );
  const account = (name) => ({ probe: true, tokens: { full: `file:${name}` } });
  const guards = {
    spec: "openapi.json",
    url: `http://127.0.0.1:${port}`,
    accounts: { a: account("a"), b: account("b") },
    fixtures: [
      { create: "POST /notes", body: { title: "{marker}" } },
      { create: "POST /folders" },
      { create: "PUT /buckets/{name}" },
    ],
    ceilings: { requestsPerSecond: 5000 },
  };
  const openapi = { openapi: "3.1.0", info: { title: "Notes", version: "1" }, paths };
  const config = join(
    folder({ a: "secret-a", b: "secret-b", "openapi.json": openapi, "mustdeny.yaml": { guards } }),
    "mustdeny.yaml",
  );
  const contents = () =>
    Object.values(store).map((all) =>
      [...all.values()].map(({ id, ...rest }) => JSON.stringify(rest)).sort(),
    );
  return { contents, probe: (only = "cross*") => run({ kind: "guards", config, only: [only] }) };
}

describe("an API with parents in bodies and ids that the caller picks", () => {
  it.each([
    ["nothing", []],
    ["filter", ["read GET /notes: confirmed"]],
    ["search", ["list GET /search: confirmed"]],
    ["POST body", ["write POST /notes: confirmed"]],
    ["PUT body", ["write PUT /notes/{id}: confirmed"]],
    ["PUT path", ["write PUT /notes/{id}: confirmed"]],
  ])("with %s open", async (fault, found) => {
    const api = await start([fault]);
    await api.probe("cross_account_read");
    const before = api.contents();
    const result = await api.probe();
    expect(findings(result)).toEqual(found);
    expect(result.warnings).toBeUndefined();
    expect(api.contents()).toEqual(before);
  });
});
