import { expect, test } from "vitest";
import { signedIn, target, verdicts } from "./target.ts";

const APP = "https://app.example.com";

test.each([
  ["an exact match", ({ origin }) => origin === APP && origin, "pass"],
  ["a constant", () => APP, "pass"],
  ["a wildcard", () => "*", "fail"],
  ["an echo", ({ origin }) => origin, "fail"],
  ["null", ({ origin }) => [APP, "null"].includes(origin) && origin, "fail"],
  ["startsWith", ({ origin }) => origin.startsWith(APP) && origin, "fail"],
  [
    "endsWith",
    ({ origin }) => origin.endsWith("app.example.com") && origin.startsWith("https") && origin,
    "fail",
  ],
  ["any scheme", ({ origin }) => origin.endsWith("//app.example.com") && origin, "fail"],
  ["an echo on preflights", ({ origin, method }) => (method === "OPTIONS" ? origin : APP), "fail"],
  ["an echo on plain requests", ({ origin, method }) => (method === "GET" ? origin : APP), "fail"],
  ["no origin at all", () => false, "inconclusive"],
])("cors: allowing by %s", async (_, allow, verdict) => {
  const api = await target(({ method, headers: { origin } }) => {
    const allowed = origin && allow({ origin, method });
    return origin && [200, allowed ? { "access-control-allow-origin": allowed } : {}];
  });
  expect(verdicts(await api.probe("cors", { cors: { allowed: [`${APP}/`] } }))).toEqual([verdict]);
});

test.each([
  [/^(https:\/\/\w+\.example\.com|capacitor:\/\/localhost)$/, "pass"],
  [/^https:\/\/.*example\.com$/, "fail"],
])("cors: a wildcard and an app's scheme, allowed by %s", async (pattern, verdict) => {
  const api = await target(({ headers: { origin } }) =>
    pattern.test(origin) ? [200, { "access-control-allow-origin": origin }] : origin && 200,
  );
  const cors = { allowed: ["https://*.example.com", "capacitor://localhost"] };
  expect(verdicts(await api.probe("cors", { cors }))).toEqual([verdict]);
});

test.each([
  [(origin) => origin, "fail"],
  [() => APP, "pass"],
])("cors: a write's own answer, allowing %s", async (allow, verdict) => {
  const api = await target(
    ({ method, headers: { origin } }) =>
      origin && [200, { "access-control-allow-origin": method === "POST" ? allow(origin) : APP }],
    { document: { paths: { "/pings": { post: { responses: {} } } } } },
  );
  const found = await api.probe("cors", { cors: { allowed: APP }, allowWrites: "POST /pings" });
  expect(verdicts(found)).toEqual([verdict]);
  expect(api.requests.filter(({ method }) => method === "POST")).toHaveLength(1);
});

test("cors: a server error is no refusal", async () => {
  const api = await target(({ headers: { origin } }) =>
    origin === APP ? [200, { "access-control-allow-origin": APP }] : origin && 500,
  );
  expect(verdicts(await api.probe("cors", { cors: { allowed: APP } }))).toEqual(["inconclusive"]);
});

const SENT = { "x-content-type-options": "nosniff", "cache-control": "private, No-Store" };

test.each([
  [undefined, SENT, SENT, "pass"],
  [undefined, SENT, {}, "fail"],
  [undefined, { ...SENT, "x-content-type-options": "off" }, SENT, "fail"],
  [["X-Frame-Options"], SENT, SENT, "fail"],
  [["x-frame-options"], { "x-frame-options": "DENY" }, { "x-frame-options": "DENY" }, "pass"],
  [["Cache-Control: no-store"], SENT, SENT, "pass"],
  [[{ "cache-control": "no-store" }], SENT, { "cache-control": "public" }, "fail"],
  [{ "cache-control": "no-cache" }, SENT, SENT, "fail"],
])("headers: requiring %j of %j and of an error with %j", async (require, ok, error, verdict) => {
  const api = await target((request) => (signedIn(request) ? [200, ok] : [401, error]));
  expect(verdicts(await api.probe("headers", { headers: require && { require } }))).toEqual([
    verdict,
  ]);
});
