import { describe, expect, test } from "vitest";
import { accounts, get, reasons, signedIn, target, verdicts } from "./target.ts";

describe.each(["no_token", "revoked_token", "expired_token"])("%s", (probe) => {
  const config = { accounts: accounts({ revoked: "file:old", expired: "file:old" }) };
  const runOn = async (answer, options) =>
    (await target(answer, options)).probe(probe, config, { old: "a-token-that-is-over" });

  test.each([
    [401, "pass"],
    [403, "pass"],
    [204, "fail"],
    [302, "inconclusive"],
    [400, "inconclusive"],
    [404, "inconclusive"],
    [500, "inconclusive"],
  ])("%i is %s", async (status, verdict) => {
    const { results } = await runOn((request) => (signedIn(request) ? 200 : status));
    expect(results).toMatchObject([{ probe, verdict }]);
    expect(results[0].class).toBe(verdict === "fail" ? "guard_open" : undefined);
    expect(String(results[0].evidence.notes).includes("403")).toBe(status === 403);
  });

  test("a route that refuses a valid token too earns no pass", async () => {
    const document = { paths: { "/notes": get(), "/shut": get() } };
    const found = await runOn(({ path }) => (path === "/shut" ? 401 : undefined), { document });
    expect(found.summary).toEqual({ pass: 1, fail: 0, inconclusive: 1 });
  });

  test("a 429 is waited out, and never read as a refusal", async () => {
    let throttled = false;
    const found = await runOn((request) => {
      if (signedIn(request) || throttled) return 200;
      throttled = true;
      return [429, { "retry-after": "0" }];
    });
    expect(verdicts(found)).toEqual(["fail"]);
  });

  test("where a token is optional, or not asked for, nothing fails", async () => {
    const paths = {
      "/notes": get(),
      "/optional": get({ security: [{}, { key: [] }] }),
      "/public": get({ security: [] }),
    };
    const open = ({ path }) => (path === "/notes" ? undefined : 200);
    const found = await runOn(open, { document: { paths } });
    expect(found.results).toMatchObject([{ target: "GET /notes", verdict: "pass" }]);
  });
});

test("a document that names no security gets passes and gaps, but no guessed failure", async () => {
  const document = { security: undefined, paths: { "/notes": get(), "/health": get() } };
  const api = await target(({ path }) => (path === "/health" ? 200 : undefined), { document });
  const found = await api.probe("no_token");
  expect(verdicts(found)).toEqual(["pass"]);
  expect(reasons(found)).toContain("does not say that it needs one");
});

test("a stored JWT that is still valid is not taken for an expired one", async () => {
  const claims = Buffer.from(JSON.stringify({ exp: Date.now() / 1000 + 3600 })).toString(
    "base64url",
  );
  const config = { accounts: accounts({ expired: "file:jwt" }) };
  const api = await target(({ token }) => (token ? 200 : 401));
  const found = await api.probe("expired_token", config, { jwt: `e30.${claims}.x` });
  expect(found.results).toEqual([]);
  expect(reasons(found)).toContain("lives for over 5 more minutes");
});

describe("a token that the run issues", () => {
  const FRESH = "a-freshly-issued-token";
  const source = { request: "POST /keys", token: "key.secret", as: "file:a" };

  /** An API on which the token works for `lag` ms after its revocation. */
  async function revoking(lag, { works = true, revokeStatus = 204, window = "3s" } = {}) {
    let endsAt = Infinity;
    const api = await target(({ method, path, token }) => {
      if (method === "POST")
        return [201, {}, `{"id":9007199254740993,"key":{"secret":"${FRESH}"}}`];
      if (path === "/keys/9007199254740993") {
        endsAt = Date.now() + lag;
        return revokeStatus;
      }
      return token === FRESH && works && Date.now() < endsAt ? 200 : undefined;
    });
    const revoked = { ...source, revoke: { request: "DELETE /keys/{id}" } };
    const found = await api.probe("revoked_token", {
      accounts: accounts({ revoked }),
      revocation: { window },
    });
    expect(JSON.stringify(found)).not.toContain(FRESH);
    return found;
  }

  test("refused within the window passes, with the time", async () => {
    const found = await revoking(800);
    const { evidence } = found.results.find(({ target }) => target === "revocation window");
    expect(verdicts(found)).toEqual(["pass", "pass"]);
    expect(evidence.refusedAfterMs).toBeGreaterThan(700);
  });

  test("working past the window fails", async () => {
    expect(verdicts(await revoking(60_000, { window: "200ms" }))).toEqual(["fail", "fail"]);
  });

  test.each([{ works: false }, { revokeStatus: 500 }])("%j proves nothing", async (options) => {
    expect(verdicts(await revoking(0, options))).toEqual(["inconclusive", "inconclusive"]);
  });

  test.each([
    [true, "pass"],
    [false, "fail"],
  ])("is tried after its expiry (enforced: %s)", async (enforced, verdict) => {
    let endsAt;
    const api = await target(({ method, token }) => {
      if (method !== "POST")
        return token === FRESH && !(enforced && Date.now() > endsAt) ? 200 : undefined;
      endsAt = Date.now() + 1500;
      return [200, {}, { key: { secret: FRESH }, expires_in: 1.5 }];
    });
    const config = { accounts: accounts({ expired: source }), expiry: { leeway: "50ms" } };
    expect(verdicts(await api.probe("expired_token", config))).toEqual([verdict]);
  });
});
