import { expect, test } from "vitest";
import { get, reasons, signedIn, target, verdicts } from "./target.ts";

const X = { "x-ratelimit-limit": 5, "x-ratelimit-remaining": 0, "x-ratelimit-reset": 4102444800 };
const document = { paths: { "/notes": get(), "/search": get({ parameters: [] }) } };

/** Accepts `allowed` searches of each token, then answers `refusal`. */
async function limited(allowed, refusal, { limit = 5, ceilings, headers = (_) => ({}) } = {}) {
  const calls = {};
  const api = await target(
    (request) => {
      if (request.path !== "/search" || !signedIn(request)) return undefined;
      calls[request.token] = (calls[request.token] ?? 0) + 1;
      return calls[request.token] > allowed ? refusal : [200, headers(calls[request.token])];
    },
    { document },
  );
  const rateLimits = [{ operation: "GET /search", limit }];
  const found = await api.probe("rate_limit", { rateLimits, ...(ceilings && { ceilings }) });
  return { ...found, calls: api.requests.filter(({ path }) => path === "/search").length };
}

test.each([
  [{ "retry-after": 30, ...X }, "pass"],
  [{ "retry-after": "Fri, 01 Jan 2100 00:00:00 GMT", ...X }, "pass"],
  [{ "retry-after": 30, ratelimit: "limit=5, remaining=0, reset=30" }, "pass"],
  [{ "retry-after": 30, ratelimit: '"a";r=0;t=30', "ratelimit-policy": '"a";q=5;w=60' }, "pass"],
  [{ "retry-after": "soon", ...X }, "fail"],
  [{ "retry-after": "-1", ...X }, "fail"],
  [{ "retry-after": 30, ...X, "x-ratelimit-reset": "" }, "fail"],
  [{ "retry-after": 30 }, "fail"],
  [X, "fail"],
])("a 429 with %j is a %s", async (headers, verdict) => {
  const found = await limited(5, [429, headers]);
  expect(verdicts(found)).toEqual([verdict]);
  expect(found.calls).toBeLessThan(10);
});

test("a limit that is advertised and not enforced fails", async () => {
  const headers = (n) => ({ ...X, "x-ratelimit-remaining": Math.max(0, 5 - n) });
  expect(verdicts(await limited(Infinity, 429, { headers }))).toEqual(["fail"]);
});

test("a limit above the declared one fails", async () => {
  const headers = () => ({ "x-ratelimit-limit": 9 });
  expect(verdicts(await limited(9, [429, { "retry-after": 1, ...X }], { headers }))).toEqual([
    "fail",
  ]);
});

test("so does one that only its 429 shows", async () => {
  const refusal = [429, { "retry-after": 1, ...X, "x-ratelimit-limit": 9 }];
  expect(verdicts(await limited(9, refusal))).toEqual(["fail"]);
});

test.each([
  [5, 0, "pass"],
  [Infinity, 0, "fail"],
  [Infinity, 3600, "inconclusive"],
])("a limit of %d behind a larger one that asks for %i s is a %s", async (own, wait, verdict) => {
  let calls = 0;
  const api = await target(
    (request) => {
      if (request.path !== "/search") return undefined;
      if (++calls === 3) return [429, { ...X, "retry-after": wait, "x-ratelimit-limit": 100 }];
      return calls > own + 1 ? [429, { ...X, "retry-after": 30 }] : 200;
    },
    { document },
  );
  const rateLimits = [{ operation: "GET /search", limit: 5 }];
  expect(verdicts(await api.probe("rate_limit", { rateLimits }))).toEqual([verdict]);
});

test("a window that ends during the burst is no failure", async () => {
  const headers = (n) => ({ ...X, "x-ratelimit-remaining": (10 - n) % 5 });
  expect(verdicts(await limited(10, [429, { "retry-after": 1, ...X }], { headers }))).toEqual([
    "pass",
  ]);
});

test.each([403, 503])("a %i in place of the 429 is inconclusive", async (status) => {
  expect(verdicts(await limited(5, status))).toEqual(["inconclusive"]);
});

test.each([{ requests: 100 }, { requestsPerSecond: 5 }])("past %j is a gap", async (ceilings) => {
  const found = await limited(Infinity, 429, { limit: 500, ceilings });
  expect(found.results).toEqual([]);
  expect(reasons(found)).toContain("above the ceilings");
});

test("the burst comes after every other probe", async () => {
  const api = await target(undefined, { document });
  await api.probe("*", {
    rateLimits: [{ operation: "GET /notes", limit: 20 }],
    cors: { allowed: ["https://app.example.com"] },
  });
  const last = api.requests.slice(-41).map(({ method, path }) => `${method} ${path}`);
  expect(new Set(last)).toEqual(new Set(["GET /notes"]));
});

test("an operation that the document lacks is a config error", async () => {
  const api = await target(undefined, { document });
  const rateLimits = [{ operation: "GET /serch", limit: 5 }];
  await expect(api.probe("*", { rateLimits })).rejects.toMatchObject({
    hint: 'Did you mean "GET /search"?',
  });
  expect(api.requests).toEqual([]);
});

test("a limit that earlier calls used up is judged by its 429, with no wait", async () => {
  let calls = 0;
  const api = await target(
    (request) => {
      const counted = request.path === "/search" && signedIn(request);
      return counted && ++calls > 1 ? [429, { "retry-after": 3600 }] : undefined;
    },
    { document },
  );
  const { results } = await api.probe("*", {
    rateLimits: [{ operation: "GET /search", limit: 1 }],
  });
  expect(results.find(({ probe }) => probe === "rate_limit").class).toBe("header_missing");
});
