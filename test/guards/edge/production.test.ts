import { expect, test } from "vitest";
import { cli } from "../../support/cli.ts";
import { get, target } from "./target.ts";

test("in production, nothing is probed until the domain is verified", async () => {
  let published;
  const api = await target(({ path }) =>
    path === "/.well-known/mustdeny.txt" ? [published ? 200 : 404, {}, published] : undefined,
  );
  const cwd = api.project({ production: true });
  const probe = () => cli(["guards", "run", "--only", "no_token", "--json"], { cwd });

  expect(await probe()).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("guards verify"),
  });
  expect(api.requests).toMatchObject([{ path: "/.well-known/mustdeny.txt", token: undefined }]);

  const asked = await cli(["guards", "verify"], { cwd });
  expect(asked.code).toBe(2);
  [published] = asked.stdout.match(/mustdeny-verification=\w+/);
  expect((await cli(["guards", "verify", "--json"], { cwd })).json().verified).toBe(true);
  expect((await probe()).json()).toMatchObject({
    summary: { pass: 1 },
    details: { production: true },
  });
});

test("a run stops, as interrupted, when the target's errors climb", async () => {
  const paths = Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`/r${n}`, get()]));
  const api = await target(() => (api.requests.length > 40 ? 500 : undefined), {
    document: { paths },
  });
  const found = await api.probe("*");
  expect(found).toMatchObject({
    status: "interrupted",
    details: { stopped: expect.stringContaining("errors") },
  });
  expect(api.requests.length).toBeLessThan(150);
});
