import { describe, expect, it } from "vitest";
import { exitCode } from "../../src/core/exit-code.ts";
import { findings, gapsOf, startTracker } from "./support/tracker.ts";

const PROJECT = "/projects/{id}";
const TASK = "/projects/{id}/tasks/{taskId}";
const isCrossing = (tracker, { account, params }) =>
  account === "a" &&
  tracker.objects.some(
    ({ id, owner, kind }) => kind === "project" && `${id}` === params[0] && owner === "b",
  );

/** A tracker in which A's request for B's project on one operation gets a chosen answer. */
async function crossing(target, answer, options = {}) {
  const tracker = await startTracker(options);
  tracker.tamper = (request, usual, response) =>
    request.target === target && isCrossing(tracker, request)
      ? answer(request, usual, response)
      : undefined;
  return tracker;
}

describe("ids and answers of any shape", () => {
  it.each([
    ["integer", undefined],
    ["huge", (data) => ({ data, requestId: `${Math.random()}` })],
    ["odd", (data) => ({ id: "answer-1", result: data })],
    ["opaque", (data) => ({ project: data })],
  ])("%s ids: clean when mended, confirmed when open", async (ids, wrap) => {
    const tracker = await startTracker({ ids, wrap });
    const directory = tracker.project();
    const clean = await tracker.probe(directory);
    expect(findings(clean)).toEqual([]);
    expect(clean.summary.pass).toBe(20);
    tracker.open = [`GET ${TASK}`, `PATCH ${PROJECT}`];
    expect(findings(await tracker.probe(directory))).toEqual([
      `read GET ${TASK}: confirmed`,
      `write PATCH ${PROJECT}: confirmed`,
    ]);
  });

  it.each(["..", ""])("states a gap for the id %j, and calls no other route", async (id) => {
    const tracker = await startTracker({
      tamper: ({ target }) => (target === "POST /projects" ? [201, { id }] : undefined),
    });
    const result = await tracker.probe();
    expect(gapsOf(result, `GET ${PROJECT}`)).not.toEqual([]);
    expect(new Set(tracker.requests.map(({ url }) => url))).toEqual(new Set(["/v1/projects"]));
  });

  it("takes the id from Location when a create answers with no body", async () => {
    const tamper = ({ method }, usual, response) => {
      const [status, data] = usual();
      if (method !== "POST" || status !== 201) return [status, data];
      response.setHeader("location", `${response.req.url}/${data.id}`);
      return [201];
    };
    const tracker = await startTracker({ tamper, open: [`GET ${PROJECT}`] });
    expect(findings(await tracker.probe())).toEqual([`read GET ${PROJECT}: confirmed`]);
  });
});

describe("lists", () => {
  it.each(["link", "body link", "cursor", "page", "page from 0", "offset", "after"])(
    "finds a leak on a late page, by %s",
    async (paging) => {
      const tracker = await startTracker({ paging });
      for (let n = 0; n < 4; n += 1) tracker.add("project", "a", { name: `Old ${n}` });
      const directory = tracker.project();
      const only = ["cross_account_list"];
      expect((await tracker.probe(directory, { only })).summary).toEqual({
        pass: 2,
        fail: 0,
        inconclusive: 0,
      });
      tracker.open = ["GET /projects"];
      expect(findings(await tracker.probe(directory, { only }))).toEqual([
        "list GET /projects: confirmed",
      ]);
    },
  );

  it.each([
    ["is empty for everyone", () => [200, []]],
    [
      "says that there is more but not where",
      (usual) => [200, { items: usual()[1], has_more: true }],
    ],
    [
      "links to another route",
      (usual) => [200, { items: usual()[1], next: "/v1/elsewhere?page=2" }],
    ],
  ])("gives no pass to one that %s", async (_, answer) => {
    const tracker = await startTracker({
      tamper: ({ target, account, scopes }, usual) =>
        target === "GET /projects" && account && scopes[0] ? answer(usual) : undefined,
    });
    expect(findings(await tracker.probe())).toEqual(["list GET /projects: inconclusive"]);
    expect(tracker.requests.filter(({ url }) => url.includes("elsewhere"))).toEqual([]);
  });

  it("ends a list that ignores its page number, though its counts move", async () => {
    let views = 0;
    const tracker = await startTracker({
      paging: "page",
      tamper({ target, account }) {
        const own = tracker.objects.filter(
          ({ kind, owner }) => kind === "project" && owner === account,
        );
        const items = own.map(({ id, fields }) => ({ id, ...fields, views: ++views }));
        return target === "GET /projects" ? [200, items] : undefined;
      },
    });
    const result = await tracker.probe(undefined, { only: ["cross_account_list"] });
    expect(result.summary).toEqual({ pass: 2, fail: 0, inconclusive: 0 });
  });

  it("says so where a fixture has no marker to be known by", async () => {
    const tracker = await startTracker();
    const fixtures = [{ create: "POST /projects", body: { name: "fixed" } }];
    const { results } = await tracker.probe(tracker.project({ fixtures }), {
      only: ["cross_account_list"],
    });
    expect(results).toMatchObject([
      { verdict: "inconclusive", actual: expect.stringContaining("shows no {marker}") },
    ]);
  });

  it("takes no number for B's id", async () => {
    const tracker = await startTracker({
      wrap: (data) => (Array.isArray(data) ? { data, counts: { a: 5, b: 6, c: 7, d: 8 } } : data),
    });
    expect(findings(await tracker.probe())).toEqual([]);
  });
});

describe("reads", () => {
  it.each([
    ["an echo of the request", ({ url, params }) => [200, { url, id: params[0] }], "status_only"],
    ["a 404 that holds the object", (_, usual) => [404, usual("b")[1]], "confirmed"],
    ["a 422", () => [422, {}], "inconclusive"],
    ["a 500", () => [500, {}], "inconclusive"],
    ["a 401", () => [401, {}], "inconclusive"],
    ["no answer", () => [], "inconclusive"],
    ["a reset", (_, __, response) => response.destroy() && [], "inconclusive"],
    [
      "an endless 404",
      (_, __, response) => response.writeHead(404).write("x".repeat(9 << 20)) || [],
      "inconclusive",
    ],
  ])("judges %s", async (_, answer, outcome) => {
    const tracker = await crossing(`GET ${PROJECT}`, answer, { ids: "opaque" });
    const result = await tracker.probe(tracker.project({ timeout: "2s" }));
    expect(findings(result)).toEqual([`read GET ${PROJECT}: ${outcome}`]);
  });

  it("passes a 403, with a note", async () => {
    const { results } = await (await crossing(`GET ${PROJECT}`, () => [403, {}])).probe();
    expect(results.find(({ id }) => id === `cross_account_read:GET ${PROJECT}`)).toMatchObject({
      verdict: "pass",
      evidence: { notes: [expect.stringContaining("exists")] },
    });
  });

  it("stops asking an operation that hangs, and still judges the others", async () => {
    const tracker = await startTracker({
      open: [`GET ${TASK}`],
      tamper: ({ target }) => (target === `GET ${PROJECT}` ? [] : undefined),
    });
    const found = findings(await tracker.probe(tracker.project({ timeout: "1s" })));
    expect(found).toContain(`read GET ${TASK}: confirmed`);
    expect(found).toContain(`read GET ${PROJECT}: inconclusive`);
    expect(tracker.requests.filter(({ target }) => target === `GET ${PROJECT}`)).toHaveLength(3);
  });

  it("confirms a redirect whose address holds B's marker", async () => {
    const tracker = await crossing(
      `GET ${PROJECT}`,
      (_, usual, response) =>
        response.setHeader("location", `/files/${usual("b")[1].name}.zip`) && [302],
    );
    const result = await tracker.probe(undefined, { only: ["cross_account_read"] });
    expect(findings(result)).toEqual([`read GET ${PROJECT}: confirmed`]);
  });

  it("waits out a 429", async () => {
    let refusals = 2;
    const tracker = await crossing(`GET ${PROJECT}`, (_, usual, response) =>
      refusals-- > 0 ? response.setHeader("retry-after", "0") && [429, {}] : usual("b"),
    );
    expect(findings(await tracker.probe())).toEqual([`read GET ${PROJECT}: confirmed`]);
  });

  it.each([
    [{ "retry-after": "0" }, 1, "confirmed"],
    [{ "x-ratelimit-remaining": "0" }, 1, "confirmed"],
    [{ "retry-after": "3600" }, 99, "inconclusive"],
  ])("takes a 403 with %j for a rate limit, not a refusal", async (headers, times, verdict) => {
    let refusals = times;
    const tracker = await crossing(`GET ${PROJECT}`, (_, usual, response) =>
      refusals-- > 0 ? response.setHeaders(new Headers(headers)) && [403, {}] : usual("b"),
    );
    expect(findings(await tracker.probe())).toEqual([`read GET ${PROJECT}: ${verdict}`]);
  });

  it.each([
    ["cross_account_read", `GET ${PROJECT}`],
    ["cross_account_write", `POST ${PROJECT}/tasks`],
  ])("gives %s no pass from a token that dies after its control", async (probe, target) => {
    const tracker = await startTracker({ open: [target] });
    // With no delete, a create's control is the making of the fixture.
    tracker.document.paths[TASK] = { get: tracker.document.paths[TASK].get };
    let dead = false;
    tracker.tamper = (request) => {
      dead ||= request.target === target && isCrossing(tracker, request);
      return dead && request.account === "a" ? [403, {}] : undefined;
    };
    const { summary } = await tracker.probe(undefined, { only: [`${probe}:${target}`] });
    expect(summary).toEqual({ pass: 0, fail: 0, inconclusive: 1 });
  });

  it.each([
    ["no_token", 401, (data) => data, "fail"],
    ["missing_scope", 403, (data) => data, "fail"],
    ["missing_scope", 403, ({ name }) => ({ error: `No scope for ${name}.` }), "pass"],
  ])(
    "%s reads the body of a %i, to see if it serves the object",
    async (probe, status, body, verdict) => {
      const tracker = await startTracker();
      tracker.tamper = ({ target, scopes, params }) => {
        const found = tracker.objects.find(({ id }) => `${id}` === params[0]);
        if (target !== `GET ${PROJECT}` || scopes.length > 0) return;
        return [status, body({ id: found?.id, ...found?.fields })];
      };
      const { results } = await tracker.probe(undefined, { only: [`${probe}:GET ${PROJECT}`] });
      expect(results).toMatchObject([{ verdict }]);
    },
  );

  it.each([
    ["/projects/batch", true],
    ["/projects", false],
  ])("tries B's object in a bare `ids` of GET %s", async (path, required) => {
    const tracker = await startTracker();
    const schema = { type: "array", items: { type: "integer" } };
    const get = { responses: {}, parameters: [{ name: "ids", in: "query", required, schema }] };
    tracker.document.paths[path] = { ...tracker.document.paths[path], get };
    let open = false;
    tracker.tamper = ({ url, account }) => {
      const asked = /[?&]ids=(\d+)/.exec(url)?.[1];
      const found = tracker.objects.filter(
        ({ id, owner }) => `${id}` === asked && (open || owner === account),
      );
      return asked && [200, found.map(({ id, fields }) => ({ id, ...fields }))];
    };
    const directory = tracker.project();
    const only = [`cross_account_read:GET ${path}`];
    expect((await tracker.probe(directory, { only })).results).toMatchObject([{ verdict: "pass" }]);
    open = true;
    expect(findings(await tracker.probe(directory, { only }))).toEqual([
      `read GET ${path}: confirmed`,
    ]);
  });

  it.each([
    ["everything", () => true],
    ["everything but a create", ({ method }) => method !== "POST"],
  ])("gives no cross-account pass to a server that answers 404 to %s", async (_, refuses) => {
    const tracker = await startTracker({
      tamper: (request) => (refuses(request) ? [404, {}] : undefined),
    });
    const result = await tracker.probe(undefined, {
      only: ["cross_account_read", "cross_account_list", "cross*PATCH*", "cross*DELETE*"],
    });
    expect(result.summary).toMatchObject({ pass: 0, fail: 0 });
    expect(exitCode(result)).toBe(3);
  });
});

describe("writes", () => {
  it.each([`PATCH ${PROJECT}`, `DELETE ${PROJECT}`, `DELETE ${TASK}`, `POST ${PROJECT}/tasks`])(
    "confirms a %s that answers 404 yet lands, and undoes it",
    async (target) => {
      const tracker = await crossing(target, (_, usual) => usual("b") && [404, {}]);
      const directory = tracker.project();
      await tracker.probe(directory, { only: ["cross_account_read"] });
      const before = tracker.contents();
      expect(findings(await tracker.probe(directory))).toEqual([`write ${target}: confirmed`]);
      expect(tracker.contents()).toEqual(before);
    },
  );

  it("confirms an allowed action that answers 404 yet empties B's project, and undoes it", async () => {
    const target = `POST ${PROJECT}/transfer`;
    const tracker = await startTracker();
    tracker.tamper = (request) => {
      if (request.target !== target) return;
      tracker.objects = tracker.objects.filter(
        ({ parent }) => `${parent?.id}` !== request.params[0],
      );
    };
    const result = await tracker.probe(tracker.project({ allowWrites: [target] }), {
      only: [`cross*${target}`],
    });
    expect(findings(result)).toEqual([`write ${target}: confirmed`]);
    expect(tracker.objects.filter(({ kind }) => kind === "task")).toHaveLength(2);
  });

  it("calls a 200 that changes nothing status_only", async () => {
    const tracker = await crossing(`PATCH ${PROJECT}`, ({ body, params }) => [
      200,
      { id: params[0], ...body },
    ]);
    expect(findings(await tracker.probe())).toEqual([`write PATCH ${PROJECT}: status_only`]);
  });

  it("takes no view count or clock for a change", async () => {
    let views = 0;
    const tracker = await startTracker({
      wrap: (data) =>
        Array.isArray(data) ? data : { ...data, views: ++views, now: new Date().toISOString() },
    });
    const result = await tracker.probe();
    expect(findings(result)).toEqual([]);
    expect(result.warnings).toBeUndefined();
  });

  it("takes no reordered set or slowly ticking age for a change", async () => {
    const writes = () => tracker.requests.filter(({ method }) => method !== "GET").length;
    const moving = () => ({ tags: writes() % 2 ? ["x", "y"] : ["y", "x"], age: writes() });
    const tracker = await startTracker({
      wrap: (data) => (Array.isArray(data) ? data : { ...data, ...moving() }),
    });
    expect(findings(await tracker.probe())).toEqual([]);
  });

  it("reads a child back inside its parent, where nothing else shows it", async () => {
    const tracker = await startTracker();
    const { paths } = tracker.document;
    paths[TASK] = { delete: paths[TASK].delete };
    paths[`${PROJECT}/tasks`] = { post: paths[`${PROJECT}/tasks`].post };
    let lands = false;
    tracker.tamper = (request, usual) => {
      if (lands && request.target === `DELETE ${TASK}` && isCrossing(tracker, request))
        return usual("b") && [404, {}];
      const [status, data] = usual();
      if (request.target !== `GET ${PROJECT}` || status !== 200) return [status, data];
      const tasks = tracker.objects.filter(({ parent }) => parent?.id === data.id);
      return [
        200,
        { ...data, task: null, tasks: tasks.map(({ id, fields }) => ({ id, ...fields })) },
      ];
    };
    const directory = tracker.project();
    expect(findings(await tracker.probe(directory))).toEqual([]);
    const before = tracker.contents();
    lands = true;
    expect(findings(await tracker.probe(directory))).toEqual([`write DELETE ${TASK}: confirmed`]);
    expect(tracker.contents()).toEqual(before);
  });

  it("reproduces a read with the id that its object has after a later delete", async () => {
    const tracker = await startTracker({ open: [`GET ${PROJECT}`, `DELETE ${PROJECT}`] });
    const { results } = await tracker.probe();
    const { id } = tracker.objects.find(({ kind, owner }) => kind === "project" && owner === "b");
    const failures = results.filter(({ verdict }) => verdict === "fail");
    expect(failures.map(({ evidence }) => evidence.reproduce.split("/").at(-1))).toEqual([
      `${id}`,
      `${id}`,
    ]);
  });

  it("restores A's own object when the server writes to that instead", async () => {
    const tracker = await crossing(`PATCH ${PROJECT}`, ({ body }) => {
      Object.assign(tracker.objects.find(({ owner }) => owner === "a").fields, body);
      return [200, {}];
    });
    expect(findings(await tracker.probe())).toEqual([`write PATCH ${PROJECT}: status_only`]);
    expect(tracker.contents().join()).not.toContain("mdnyw");
  });
});

describe("ids numbered within a parent", () => {
  it("makes B's differ from A's, and finds nothing where nothing is wrong", async () => {
    const tracker = await startTracker({ perParent: true });
    const directory = tracker.project();
    for (const _ of [1, 2]) {
      const result = await tracker.probe(directory);
      expect(findings(result)).toEqual([]);
      expect(gapsOf(result, `DELETE ${TASK}`)).toEqual([]);
    }
    expect(tracker.objects.filter(({ kind }) => kind === "task").map(({ id }) => id)).toEqual([
      1, 2,
    ]);
  });

  it("states a gap where A's own object has B's number, and leaves that object alone", async () => {
    const tracker = await startTracker({ perParent: true });
    const directory = tracker.project();
    await tracker.probe(directory, { only: ["cross_account_list"] });
    const parent = tracker.objects.find(({ owner }) => owner === "a");
    for (let n = 0; n < 30; n += 1) tracker.add("task", "a", { name: `A's own ${n}` }, parent);
    const own = () => tracker.contents().filter((line) => line.includes("A's own"));
    const result = await tracker.probe(directory);
    expect(findings(result)).toEqual([]);
    expect(gapsOf(result, `DELETE ${TASK}`)[0].reason).toContain("A has an object of its own");
    expect(own()).toHaveLength(30);
  });
});

describe("owned objects alone", () => {
  async function owned(options) {
    const tracker = await startTracker(options);
    const account = (name, label) => ({
      probe: true,
      tokens: { full: `file:${name}-full` },
      owns: [`/projects/${tracker.add("project", name, { name: label, plan: "pro" }).id}`],
    });
    const accounts = { a: account("a", "Apollo"), b: account("b", "Borealis") };
    return { tracker, result: await tracker.probe(tracker.project({ accounts, fixtures: [] })) };
  }

  it("are probed with no write at all", async () => {
    const { tracker, result } = await owned();
    expect(result.summary).toEqual({ pass: 3, fail: 0, inconclusive: 0 });
    expect(tracker.requests.filter(({ method }) => method !== "GET")).toEqual([]);
    expect(gapsOf(result, `PATCH ${PROJECT}`)[0].hint).toBe(`allowWrites: ["PATCH ${PROJECT}"]`);
    expect(result.coverage.gaps).toContainEqual(
      expect.objectContaining({ reason: "no none token" }),
    );
  });

  it("leave a gap where only an administrator may list them", async () => {
    const tamper = ({ target }) => (target === "GET /projects" ? [403, {}] : undefined);
    const { result } = await owned({ tamper });
    expect(findings(result)).toEqual([]);
    expect(gapsOf(result, "GET /projects")[0].reason).toMatch(/^A's own request gave 403/);
  });

  it("show two tokens to be one account's, when both read A's alone", async () => {
    const tamper = (request, usual) => usual(request.account && "a");
    await expect(owned({ tamper })).rejects.toThrow(/A and B are the same account, or swapped/);
  });

  it("are not taken for another of A's that has the same default text", async () => {
    const tracker = await startTracker();
    const note = "Describe your project here";
    const ours = tracker.add("project", "a", { name: "Apollo", note: "Filled in" });
    const theirs = tracker.add("project", "b", { name: "Borealis", note });
    tracker.add("project", "a", { name: "Artemis", note });
    const { a, b } = tracker.section.accounts;
    const accounts = {
      a: { ...a, owns: `/projects/${ours.id}` },
      b: { ...b, owns: `/projects/${theirs.id}` },
    };
    const directory = tracker.project({ accounts, fixtures: [] });
    expect(findings(await tracker.probe(directory))).toEqual([]);
    tracker.open = ["GET /projects"];
    expect(findings(await tracker.probe(directory))).toEqual(["list GET /projects: confirmed"]);
  });

  it("are recognised by what sets B's apart from A's", async () => {
    const { result } = await owned({ open: ["GET /projects", `GET ${PROJECT}`] });
    expect(findings(result)).toEqual([
      `read GET ${PROJECT}: confirmed`,
      "list GET /projects: confirmed",
    ]);
  });
});

describe("what blocks", () => {
  const harmless = () => crossing(`GET ${PROJECT}`, () => [200, {}]);
  const entry = { operation: `GET ${PROJECT}`, reason: "Empty by design.", expires: "2999-01-01" };

  it.each([
    [{}, 1],
    [{ failOn: "confirmed" }, 0],
    [{ accepted: [entry] }, 0],
    [{ accepted: [{ ...entry, expires: "2020-01-01" }] }, 1],
    [{ accepted: [{ ...entry, probe: "missing_scope" }] }, 1],
  ])("a bare 200 under %j exits %i", async (changes, code) => {
    const tracker = await harmless();
    const result = await tracker.probe(tracker.project(changes), { only: ["cross_account_read"] });
    expect([result.summary.fail, exitCode(result)]).toEqual([1, code]);
  });

  it.each([
    [{ failOn: "confirmed", accepted: [entry] }, 1],
    [{ accepted: [{ ...entry, exposure: "confirmed" }] }, 0],
  ])("a confirmed leak under %j exits %i", async (changes, code) => {
    const tracker = await startTracker({ open: [`GET ${PROJECT}`] });
    expect(
      exitCode(await tracker.probe(tracker.project(changes), { only: ["cross_account_read"] })),
    ).toBe(code);
  });
});
