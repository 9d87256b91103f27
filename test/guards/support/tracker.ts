import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { parse, stringify } from "lossless-json";
import { run } from "../../../src/runner/run.ts";
import { folder } from "../../support/folders.ts";
import { listen } from "../../support/ports.ts";

const IDS = {
  integer: (n) => n,
  huge: (n) => 9007199254740992n + BigInt(n),
  odd: (n) => `a b/ü%${n}?`,
  opaque: (n) => `prj_${Math.imul(n, 2654435761).toString(36).replace("-", "")}x`,
};

const PAGING_PARAMETERS = {
  cursor: "cursor",
  page: "page",
  "page from 0": "page",
  offset: "offset",
  after: "starting_after",
};

function documentOf({ paging }) {
  const query = (name) => ({ name, in: "query", schema: { type: "string" } });
  const op = (scope, more = {}) => ({ security: [{ oauth: [scope] }], responses: {}, ...more });
  const write = (properties, required = []) =>
    op("write", {
      requestBody: {
        content: { "application/json": { schema: { type: "object", properties, required } } },
      },
    });
  const list = op("read", {
    parameters: PAGING_PARAMETERS[paging] ? [query(PAGING_PARAMETERS[paging])] : [],
  });
  const name = { type: "string" };
  const item = { get: op("read"), patch: write({ name }), delete: op("write") };
  return {
    openapi: "3.0.3",
    info: { title: "Tracker", version: "1" },
    servers: [{ url: "/" }],
    components: { securitySchemes: { oauth: { type: "oauth2", flows: {} } } },
    paths: {
      "/projects": { get: list, post: write({ name }, ["name"]) },
      "/projects/{id}": item,
      "/projects/{id}/transfer": { post: write({}) },
      "/projects/{id}/tasks": { get: list, post: write({ name }, ["name"]) },
      "/projects/{id}/tasks/{taskId}": item,
    },
  };
}

/** One page of two items, in the style asked for. */
function pageOf(all, paging, url, response) {
  const asked = url.searchParams.get(PAGING_PARAMETERS[paging] ?? "at");
  const from =
    {
      page: ((asked ?? 1) - 1) * 2,
      after: all.findIndex(({ id }) => `${id}` === asked) + 1,
      "page from 0": (asked ?? 0) * 2,
    }[paging] ?? Number(asked);
  const items = paging ? all.slice(from, from + 2) : all;
  const next = from + 2 < all.length ? `${url.pathname}?at=${from + 2}` : null;
  if (paging === "link" && next)
    response.setHeader("link", `<http://${url.host}${next}>; rel="next"`);
  if (paging === "cursor") return { items, meta: { next_cursor: next && `${from + 2}` } };
  if (paging === "after") return { data: items, has_more: next !== null };
  return paging === "body link" ? { results: items, next } : items;
}

/**
 * A small API whose habits and faults a test chooses. `open` lists the operations that skip the
 * owner's check, and `tamper` may replace any answer. A customer has objects too.
 */
export async function startTracker(options = {}) {
  const { ids = "integer", wrap = (data) => data, paging, perParent } = options;
  const tracker = { objects: [], requests: [], open: options.open ?? [], tamper: options.tamper };
  let count = 0;

  function add(kind, owner, fields, parent) {
    const id = perParent && parent ? ++parent.children : IDS[ids](++count);
    const object = { kind, owner, id, parent, fields: { ...fields }, children: 0 };
    tracker.objects.push(object);
    return object;
  }
  const show = ({ id, fields }) => ({ id, ...fields });

  function answer({ method, target, account, scopes, params, body }, url, response) {
    if (!account) return [401, { error: "Who are you?" }];
    if (!scopes.includes(method === "GET" ? "read" : "write")) return [403, { error: "No scope." }];
    const reaches = ({ owner }) => owner === account || tracker.open.includes(target);
    const find = (kind, id, parent) =>
      tracker.objects.find(
        (each) =>
          each.kind === kind && `${each.id}` === id && each.parent === parent && reaches(each),
      );
    const project = find("project", params[0]);
    const nested = target.includes("tasks");
    const found = params[1] === undefined ? project : project && find("task", params[1], project);
    if (params.length > 0 && !found) return [404, { error: "Not found." }];
    const kind = nested ? "task" : "project";
    if (target.endsWith("transfer")) return [200, {}];
    if (target.endsWith("s") && method === "POST")
      return [201, wrap(show(add(kind, project?.owner ?? account, body, project)))];
    if (target.endsWith("s")) {
      const all = tracker.objects.filter(
        (each) => each.kind === kind && each.parent === project && reaches(each),
      );
      return [200, wrap(pageOf(all.map(show), paging, url, response))];
    }
    if (method === "PATCH") Object.assign(found.fields, body);
    if (method !== "DELETE") return [200, wrap(show(found))];
    tracker.objects = tracker.objects.filter((each) => each !== found && each.parent !== found);
    return [204];
  }

  const server = createServer(async (incoming, response) => {
    const url = new URL(incoming.url, `http://${incoming.headers.host}`);
    const segments = url.pathname.split("/").slice(2);
    const template = segments
      .map((each, at) => ({ 1: "{id}", 3: "{taskId}" })[at] ?? each)
      .join("/");
    const [, account, token] =
      /^Bearer token-(a|b)-(\w+)$/.exec(incoming.headers.authorization) ?? [];
    const sent = await text(incoming);
    const request = {
      method: incoming.method,
      target: `${incoming.method} /${template}`,
      url: incoming.url,
      headers: incoming.headers,
      params: segments.filter((_, at) => at % 2).map(decodeURIComponent),
      body: sent ? parse(sent) : undefined,
      account,
      scopes: { full: ["read", "write"], read: ["read"] }[token] ?? [],
      time: performance.now(),
    };
    tracker.requests.push(request);
    const usual = (as = account) => answer({ ...request, account: as }, url, response);
    const [status, data] = (await tracker.tamper?.(request, usual, response)) ?? usual();
    if (status)
      response.writeHead(status, { "content-type": "application/json" }).end(stringify(data));
  });

  for (let n = 0; n < 3; n += 1) add("project", "customer", { name: `Customer secret ${n}` });
  const url = `http://127.0.0.1:${await listen(server)}/v1`;
  const tokens = (account, names) =>
    Object.fromEntries(names.map((name) => [name, `file:${account}-${name}`]));
  const document = documentOf(options);
  const section = {
    spec: "openapi.json",
    url,
    accounts: {
      a: { probe: true, tokens: tokens("a", ["full", "read", "none"]) },
      b: { probe: true, tokens: tokens("b", ["full"]) },
    },
    fixtures: [
      { create: "POST /projects", body: { name: "probe-{marker}" } },
      { create: "POST /projects/{id}/tasks", body: { name: "{marker}" } },
    ],
    ceilings: { requestsPerSecond: 5000 },
  };

  /** A project folder. Each key of `changes` replaces that key of the guards section. */
  function project(changes = {}, files = {}) {
    const secrets = ["a-full", "a-read", "a-none", "b-full"].map((name) => [name, `token-${name}`]);
    return folder({
      ...Object.fromEntries(secrets),
      "openapi.json": document,
      "mustdeny.yaml": { guards: { ...section, ...changes } },
      ...files,
    });
  }

  function probe(directory = project(), more = {}) {
    const only = ["cross_account_*", "missing_scope"];
    return run({ kind: "guards", config: join(directory, "mustdeny.yaml"), only, ...more });
  }

  /** Every object, without its id. */
  const contents = () =>
    tracker.objects
      .map(({ kind, owner, fields }) => `${owner} ${kind} ${stringify(fields)}`)
      .sort();
  return Object.assign(tracker, { add, document, section, project, probe, contents });
}

/** Each result that is no pass, in a line. */
export function findings({ results }) {
  return results
    .filter(({ verdict }) => verdict !== "pass")
    .map(
      ({ probe, target, verdict, evidence }) =>
        `${probe.replace("cross_account_", "")} ${target}: ${evidence.exposure ?? verdict}`,
    );
}

export function gapsOf({ coverage }, target) {
  return coverage.gaps.filter((gap) => gap.target === target && gap.probe?.startsWith("cross"));
}
