import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { folder } from "../../../test/support/folders.ts";
import { loadProject } from "../../project/project.ts";
import { productionRules } from "./rules.ts";

const LIVE = "https://api.example.com/v1";
const STAGING = "https://staging.example.com";

function rules(guards, environments = {}, { env, url } = {}) {
  const entries = Object.entries(environments).map(([name, guards]) => [name, { guards }]);
  const root = folder({ "mustdeny.yaml": { guards, environments: Object.fromEntries(entries) } });
  const project = loadProject({ config: join(root, "mustdeny.yaml"), env });
  return productionRules(project, project.section("guards", z.looseObject({}), { url }));
}

test.each([
  ["http://localhost:3000", false],
  ["http://127.8.0.1", false],
  ["http://[::1]:80", false],
  ["http://10.0.0.5", true],
  ["http://localhost.example.com", true],
  ["http://127.0.0.1.example.com", true],
  ["http://localhost@example.com", true],
])("%s is production: %s", (url, production) => {
  expect(rules({ url }).production).toBe(production);
});

test("production has lower default ceilings, and the config's own win", () => {
  const live = rules({ url: "http://localhost", production: true, ceilings: { requests: 7 } });
  const staging = rules({ url: STAGING, production: false });
  expect([live.production, staging.production]).toEqual([true, false]);
  expect(live.ceilings.requestsPerSecond).toBeLessThan(staging.ceilings.requestsPerSecond);
  expect(live.ceilings.requests).toBe(7);
});

test("a base section's `production: false` does not follow another URL", () => {
  const base = { url: STAGING, production: false };
  for (const found of [
    rules(base, { live: { url: LIVE } }, { env: "live" }),
    rules(base, {}, { url: LIVE }),
    rules({}, { staging: base }, { env: "staging", url: LIVE }),
    rules({ production: false }, { live: { url: LIVE } }, { env: "live" }),
  ]) {
    expect(found.production).toBe(true);
    expect(found.warnings).toEqual([expect.stringContaining("written for another host")]);
  }
  expect(rules(base, { live: { url: LIVE } }).production).toBe(false);
  expect(rules({ production: false }, {}, { url: STAGING }).production).toBe(false);
});

test("`production: false` does not hold on production's host", () => {
  const canary = { url: "https://API.example.com.:8443/canary", production: false };
  const found = rules({}, { live: { url: LIVE }, canary }, { env: "canary" });
  expect(found.production).toBe(true);
  expect(found.warnings).toEqual([expect.stringContaining('environment "live"')]);
});

test("accounts that an environment with another URL inherits are named", () => {
  const base = { url: STAGING, accounts: {} };
  const warnings = (live) => rules(base, { live }, { env: "live" }).warnings;
  expect(warnings({ url: LIVE })).toEqual([expect.stringContaining("`accounts`")]);
  expect(warnings({ url: LIVE, accounts: {} })).toEqual([]);
  expect(warnings({ url: `${STAGING}/v2` })).toEqual([]);
});
