import { expect, test } from "vitest";
import { makeCertificate } from "../../../src/demo/api/certificate.ts";
import { cli } from "../../support/cli.ts";
import { reasons, target } from "./target.ts";

const good = await makeCertificate();
const expired = await makeCertificate(new Date(Date.now() - 60_000));
const old = { minVersion: "TLSv1", maxVersion: "TLSv1.1", ciphers: "ALL:@SECLEVEL=0" };
const trusting = { tls: { ca: "ca.pem" } };

test.each([
  ["an expired certificate", expired, () => trusting, "CERT_HAS_EXPIRED"],
  ["an untrusted certificate", good, () => ({}), "SELF_SIGNED"],
  [
    "a certificate for another name",
    good,
    (url) => ({ ...trusting, url: url.replace("127.0.0.1", "localhost") }),
    "ALTNAME",
  ],
  ["no modern version", { ...good, ...old }, () => trusting, "TLS 1.2"],
])("with %s, tls fails, no request is sent, and the rest is gaps", async (_, tls, config, why) => {
  const api = await target(undefined, { tls });
  const found = await api.probe("*", config(api.url), { "ca.pem": tls.cert });
  expect(found).toMatchObject({ status: "complete", results: [{ probe: "tls", verdict: "fail" }] });
  expect(found.coverage.probed).toBe(0);
  expect(reasons(found)).toContain(why);
  expect(api.requests).toEqual([]);
});

test("an untrusted certificate exits 1, or 2 with tls left out, and hints at a private CA", async () => {
  const cwd = (await target(undefined, { tls: good })).project();
  const hint = expect.stringContaining("private CA");
  expect(await cli(["guards", "run"], { cwd })).toMatchObject({ code: 1, stdout: hint });
  expect(await cli(["guards", "run", "--only", "no_token"], { cwd })).toMatchObject({
    code: 2,
    stderr: hint,
  });
});

test("in production, an expired certificate fails only once the domain is verified", async () => {
  let published = "";
  const api = await target(() => [200, {}, published], { tls: expired });
  const config = [{ ...trusting, production: true }, { "ca.pem": expired.cert }];
  await expect(api.probe("*", ...config)).rejects.toThrow("is not verified");

  published = (await cli(["guards", "verify", "--json"], { cwd: api.project() })).json().value;
  expect((await api.probe("*", ...config)).summary).toEqual({ pass: 0, fail: 1, inconclusive: 0 });
  const consent = { path: "/.well-known/mustdeny.txt", token: undefined };
  expect(api.requests).toMatchObject([consent, consent]);
});
