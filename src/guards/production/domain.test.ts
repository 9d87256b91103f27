import { MockAgent } from "undici";
import { expect, test } from "vitest";
import { checkDomain, verifyDomain } from "./domain.ts";

const URL_ = "https://api.example.com/v1";

/** Neither the file nor the record is asked of the network. */
function access({ status = 404, file = "", records = {} }) {
  const dispatcher = new MockAgent();
  dispatcher.disableNetConnect();
  dispatcher
    .get("https://api.example.com")
    .intercept({ path: "/.well-known/mustdeny.txt" })
    .reply(status, file, { headers: { location: "/elsewhere" } });
  return { dispatcher, resolver: { resolveTxt: async (name) => records[name] ?? [] } };
}

const { value } = await checkDomain(URL_, access({}));
const verifiedBy = async (given) => (await checkDomain(URL_, access(given))).verifiedBy;

test("the file verifies, also as Windows saves it and among other lines", async () => {
  expect(await verifiedBy({ status: 200, file: `\uFEFF${value}\r\nother\r\n` })).toBe("file");
});

test("a TXT record verifies, also in several strings", async () => {
  const records = { "_mustdeny.api.example.com": [["other"], [value.slice(0, 9), value.slice(9)]] };
  expect(await verifiedBy({ records })).toBe("record");
});

test("a catch-all page, a redirect and another host's value do not", async () => {
  const other = await checkDomain("https://other.example.com", access({}));
  expect(await verifiedBy({ status: 200, file: "<html>Welcome</html>" })).toBeUndefined();
  expect(await verifiedBy({ status: 302, file: value })).toBeUndefined();
  expect(await verifiedBy({ status: 200, file: other.value })).toBeUndefined();
  await expect(verifyDomain(URL_, access({}))).rejects.toThrow(/not verified.*answered 404/);
});
