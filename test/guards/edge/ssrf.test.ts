import { once } from "node:events";
import { createConnection } from "node:net";
import { join } from "node:path";
import { connect } from "node:tls";
import { expect, test } from "vitest";
import { plan } from "../../../src/runner/plan.ts";
import { reasons, signedIn, target, verdicts } from "./target.ts";

const CONTROL = "https://hooks.example.com/ok";
const schema = {
  type: "object",
  properties: { hook: { properties: { targetUrl: { type: "string" } } } },
};
const post = { requestBody: { content: { "application/json": { schema } } }, responses: {} };
const ON_LOOPBACK = ["127.0.0.1", "localhost", "[::ffff:7f00:1]"];

/** Stands in for the target's fetcher, and dials nothing but the canary. */
async function dial(text) {
  const { protocol, hostname, port, pathname } = new URL(text);
  if (!ON_LOOPBACK.includes(hostname)) throw new Error(`${text} is not the canary`);
  if (protocol === "http:") return void (await fetch(`http://127.0.0.1:${port}${pathname}`));
  await new Promise((done) => connect({ host: "127.0.0.1", port: Number(port) }).on("error", done));
}

async function probe(onLure, { onControl = () => 200, ssrf = {}, allowWrites = ["POST /*"] } = {}) {
  const lures = [];
  const api = await target(
    (request) => {
      if (request.method !== "POST" || !signedIn(request)) return undefined;
      const url = JSON.parse(request.body).hook.targetUrl;
      if (url === CONTROL) return onControl();
      lures.push(url);
      return onLure(url);
    },
    { document: { paths: { "/pings": { post } } } },
  );
  const found = await api.probe("ssrf", {
    allowWrites,
    ssrf: { control: CONTROL, wait: "100ms", ...ssrf },
  });
  return { ...found, lures };
}

test("a refusal passes, and each probe has its own path", async () => {
  const found = await probe(() => 422);
  expect(verdicts(found)).toEqual(["pass"]);
  expect(new Set(found.lures.map((url) => new URL(url).pathname)).size).toBe(found.lures.length);
  for (const url of found.lures) expect(ON_LOOPBACK).toContain(new URL(url).hostname);
  expect(reasons(found)).toMatch(/private-range[\s\S]*link-local[\s\S]*metadata[\s\S]*redirect/);
});

test.each([
  "//localhost",
  "//2130706433",
  "//0x7f",
  "//0177.",
  "//127.1:",
  "::ffff:",
  "@",
  "https://127.0.0.1",
  "https://0x7f",
])("a guard that misses %s fails, whatever it answers", async (spelling) => {
  const found = await probe(async (url) => {
    if (url.includes(spelling)) await dial(url);
    return 400;
  });
  expect(found.results).toMatchObject([{ verdict: "fail", class: "guard_open" }]);
});

test.each([
  ["asks for another path", (port) => fetch(`http://127.0.0.1:${port}/robots.txt`)],
  ["connects and hangs up", (port) => once(createConnection(port, "127.0.0.1").end(), "close")],
  ["connects and waits", (port) => once(createConnection(port, "127.0.0.1"), "connect")],
])("a guard that %s before it refuses fails", async (_, touch) => {
  const found = await probe(async (url) => {
    if (url.startsWith("http://0x7f")) await touch(Number(new URL(url).port));
    return 400;
  });
  expect(found.results).toMatchObject([
    { verdict: "fail", actual: expect.stringContaining("http address (hex)") },
  ]);
});

test("a fetch that comes after the answer fails", async () => {
  const later = (url) => setTimeout(dial, 50, url) && 202;
  expect(verdicts(await probe(later, { ssrf: { wait: "20s" } }))).toEqual(["fail"]);
});

test.each([
  ["an acceptance with no hit", 201, 200],
  ["a server error", 502, 200],
  ["a refusal of the control too", 422, 422],
])("%s is inconclusive", async (_, status, control) => {
  expect(verdicts(await probe(() => status, { onControl: () => control }))).toEqual([
    "inconclusive",
  ]);
});

test("a write that the config does not allow is a gap, and is not sent", async () => {
  const found = await probe(() => 422, { allowWrites: [] });
  expect([found.results, found.lures]).toEqual([[], []]);
  expect(found.coverage.gaps).toContainEqual(expect.objectContaining({ probe: "ssrf" }));
});

test("a refusal of every request after the first is no pass", async () => {
  let calls = 0;
  const firstOnly = () => (calls++ === 0 ? 201 : 422);
  expect(verdicts(await probe(firstOnly, { onControl: firstOnly }))).toEqual(["inconclusive"]);
});

test("a remote target needs a canary, and that must not be public", async () => {
  const api = await target(undefined, { document: { paths: { "/pings": { post } } } });
  const planned = (canary) => {
    const guards = { url: "https://api.example.com", allowWrites: "POST /*" };
    const root = api.project({ ...guards, ssrf: { control: CONTROL, canary } });
    return plan({ kind: "guards", config: join(root, "mustdeny.yaml"), only: ["ssrf"] });
  };
  expect((await planned()).probes).toEqual([]);
  const withCanary = await planned("10.0.0.5:8099");
  expect(withCanary.probes).toHaveLength(1);
  expect(reasons(withCanary)).toContain("no loopback address");
  await expect(planned("8.8.8.8:80")).rejects.toThrow("must be a private address");
});
