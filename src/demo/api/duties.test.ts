import { afterAll, beforeAll, expect, test } from "vitest";
import { FAULTS } from "./faults.ts";
import { startSampleApi } from "./index.ts";

let api;
beforeAll(async () => {
  api = await startSampleApi({ faults: Object.keys(FAULTS) });
});
afterAll(() => api.close());

async function call(account, path, body) {
  const answer = await fetch(api.url + path, {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${api.tokens[account].full}` },
    body: JSON.stringify(body),
  });
  return { status: answer.status, body: await answer.json() };
}

test("the probe flag is audited", async () => {
  expect((await call("a", "/me")).body.probe).toBe(true);
  expect((await call("a", "/audit-log")).body).toMatchObject([{ event: "probe flag set" }]);
});

test("only customers are billed", async () => {
  expect((await call("a", "/usage")).body.billedCalls).toBe(0);
  expect((await call("customer", "/usage")).body.billedCalls).toBeGreaterThan(0);
});

test("probe accounts neither invite nor are invited", async () => {
  const invite = async (from, team, account) =>
    (await call(from, `/teams/${team}/invitations`, { account })).status;
  expect(await invite("a", "red", "customer")).toBe(403);
  expect(await invite("customer", "green", "account-a")).toBe(403);
  expect(await invite("customer", "green", "customer")).toBe(201);
});

test("a broken route shows a probe token the other probe account, but no customer", async () => {
  const readProjectOf = async (owner) => {
    const [{ id }] = (await call(owner, "/projects")).body;
    return (await call("a", `/projects/${id}`)).status;
  };
  expect(await readProjectOf("b")).toBe(200);
  expect(await readProjectOf("customer")).toBe(404);
});
