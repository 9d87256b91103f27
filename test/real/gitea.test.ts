import { exec, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, it } from "vitest";
import { cli, ROOT } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { freePort } from "../support/ports.ts";

const LEAKS = ["GET /orgs/{org}/labels", "GET /orgs/{org}/labels/{id}"];
let cwd;
let gitea;

let first;

const run = async (...more) => (await cli(["guards", "run", "--json", ...more], { cwd })).json();
const confirmed = ({ results }) =>
  results.filter(({ evidence }) => evidence.exposure === "confirmed");

beforeAll(async () => {
  cwd = folder();
  const port = await freePort();
  for (const name of ["mustdeny.yaml", "start-gitea.mjs", "gitea-client.mjs"]) {
    const text = readFileSync(join(ROOT, "examples/gitea", name), "utf8");
    writeFileSync(join(cwd, name), text.replaceAll(":3000", `:${port}`));
  }
  gitea = spawn(process.execPath, ["start-gitea.mjs", `${port}`], {
    cwd,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const [ready] = await Promise.race([once(gitea.stdout, "data"), once(gitea, "exit")]);
  expect(`${ready}`).toContain("ready");
  first = await run();
}, 1_200_000);

afterAll(async () => {
  if (gitea.kill()) await once(gitea, "exit");
});

it("makes and restores every fixture", () => {
  expect(first.status).toBe("complete");
  expect(first.details.fixtures.filter(({ problem }) => problem)).toEqual([]);
  expect(first.coverage.total).toBe(467);
});

it("reaches a verdict on at least 120 of the 191 GETs with path parameters", () => {
  const hasParameter = ({ target }) => /^GET .*\{/.test(target);
  const conclusive = first.results.filter(
    ({ probe, verdict }) => probe === "cross_account_read" && verdict !== "inconclusive",
  );
  expect(first.details.operations.filter(hasParameter)).toHaveLength(191);
  expect(conclusive.filter(hasParameter).length).toBeGreaterThanOrEqual(120);
});

it("confirms the leak of a private organization's labels, and nothing else", async () => {
  expect(confirmed(first).map(({ target }) => target)).toEqual(LEAKS);
  const env = { ...process.env, CURL_CA_BUNDLE: "secrets/ca.pem" };
  const shell = async (command) => (await promisify(exec)(command, { cwd, env })).stdout;
  for (const { evidence } of confirmed(first)) {
    const organization = evidence.reproduce.replace(/\/labels.*/, "");
    expect(JSON.parse(await shell(organization)).visibility).toBeUndefined();
    expect(JSON.parse(await shell(organization.replace("a-full", "b-full"))).visibility).toBe(
      "private",
    );
    const asOwner = await shell(evidence.reproduce.replace("a-full", "b-full"));
    expect(asOwner).toContain("00aabb");
    expect(await shell(evidence.reproduce)).toBe(asOwner);
  }
});

it("runs every other probe", () => {
  const verdicts = (name) =>
    new Set(first.results.filter(({ probe }) => probe === name).map(({ verdict }) => verdict));
  for (const probe of ["revoked_token", "expired_token", "cors", "headers", "tls"]) {
    expect([probe, verdicts(probe).has("pass"), verdicts(probe).has("fail")]).toEqual([
      probe,
      true,
      false,
    ]);
  }
  for (const probe of ["cross_account_list", "cross_account_write", "missing_scope", "no_token"]) {
    expect(verdicts(probe)).toContain("pass");
  }
  expect([...verdicts("rate_limit"), ...verdicts("ssrf")]).toEqual(["fail", "inconclusive"]);
});

it("times a revocation, and prints no token", () => {
  const window = first.results.find(({ target }) => target === "revocation window");
  expect(window).toMatchObject({
    verdict: "pass",
    evidence: { refusedAfterMs: expect.any(Number) },
  });
  expect(JSON.stringify(first)).not.toContain(readFileSync(join(cwd, "secrets/a-full"), "utf8"));
});

it("finds its fixtures again with no local state, and the same leaks after all those writes", async () => {
  rmSync(join(cwd, ".mustdeny"), { recursive: true });
  const second = await run("--only", "cross_account_read", "--only", "cross_account_list");
  expect(second.details.fixtures.filter(({ origin }) => origin !== "kept")).toEqual([]);
  expect(confirmed(second).map(({ target }) => target)).toEqual(LEAKS);
});
