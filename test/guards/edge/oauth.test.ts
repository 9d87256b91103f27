import { generateKeyPairSync } from "node:crypto";
import { createServer } from "node:http";
import Provider from "oidc-provider";
import { expect, test } from "vitest";
import { listen } from "../../support/ports.ts";
import { accounts, get, target, verdicts } from "./target.ts";

const SECRET = "a client secret: with/odd+characters";
const LIFETIMES = { a: 600, b: 600, brief: 3 };

/** oidc-provider, and an API that asks it about each token, unless it is told to cache. */
async function system({ cache = false, document } = {}) {
  const server = createServer();
  const issuer = `http://127.0.0.1:${await listen(server)}`;
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const provider = new Provider(issuer, {
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    clients: Object.keys(LIFETIMES).map((client_id) => ({
      client_id,
      client_secret: SECRET,
      grant_types: ["client_credentials"],
      redirect_uris: [],
      response_types: [],
    })),
    features: {
      clientCredentials: { enabled: true },
      revocation: { enabled: true },
      devInteractions: { enabled: false },
    },
    ttl: { ClientCredentials: (_, __, client) => LIFETIMES[client.clientId] },
    clockTolerance: 0,
  });
  server.on("request", provider.callback());

  const seen = new Set();
  const api = await target(
    async ({ token }) => {
      const known =
        (cache && seen.has(token)) || (token && (await provider.ClientCredentials.find(token)));
      if (known) seen.add(token);
      return known ? 200 : 401;
    },
    { document },
  );
  const client = (clientId) => ({ issuer, clientId, clientSecret: "file:secret" });
  const probe = (name, a, more = {}, secret = SECRET) =>
    api.probe(
      name,
      { accounts: accounts({ full: client("a"), ...a }, { full: client("b") }), ...more },
      { secret },
    );
  return { issuer, client, probe, seen };
}

test.each([
  [false, "pass"],
  [true, "fail"],
])("RFC 7009 revocation (the API caches: %s)", async (cache, verdict) => {
  const { client, probe, seen } = await system({ cache });
  const found = await probe(
    "revoked_token",
    { revoked: client("a") },
    { revocation: { window: "1s" } },
  );
  expect(verdicts(found)).toEqual([verdict, verdict]);
  const { evidence } = found.results.find(({ target }) => target === "revocation window");
  expect(typeof evidence.refusedAfterMs).toBe(cache ? "undefined" : "number");
  for (const token of seen) expect(JSON.stringify(found)).not.toContain(token);
});

test("a short-lived token is refused once it is over, while the run's own is renewed", async () => {
  const { client, probe } = await system({ document: { paths: { "/a": get(), "/b": get() } } });
  const tokens = { full: client("brief"), expired: client("brief") };
  const found = await probe("expired_token", tokens, { expiry: { leeway: "100ms" } });
  expect(verdicts(found)).toEqual(["pass", "pass"]);
});

test("endpoints may be given in place of the issuer", async () => {
  const { issuer, client, probe } = await system();
  const full = { ...client("a"), issuer: undefined, tokenUrl: `${issuer}/token` };
  expect(verdicts(await probe("no_token", { full }))).toEqual(["pass"]);
});

test("a wrong client secret stops the run before any probe", async () => {
  const { probe } = await system();
  await expect(probe("*", {}, {}, "wrong")).rejects.toThrow(/tokens\.full .* answered 401/);
});
