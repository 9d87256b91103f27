import { expect, test } from "vitest";
import { carrierOf, carry } from "./carrier.ts";

const schemes = {
  basic: { type: "http", scheme: "basic" },
  query: { type: "apiKey", in: "query", name: "key" },
  cookie: { type: "apiKey", in: "cookie", name: "sid" },
  header: { type: "apiKey", in: "header", name: "X-Key" },
  oauth: { type: "oauth2" },
};
const sent = (auth, security, token = "t$&") => {
  const { headers, query } = carry(carrierOf(auth, schemes, { security }), token);
  return Object.keys(query).length ? { query } : headers;
};

test.each([
  [undefined, [{ query: [] }], { query: { key: "t$&" } }],
  [undefined, [{ cookie: [] }], { cookie: "sid=t$&" }],
  [undefined, [{ basic: [] }, { header: [] }], { "x-key": "t$&" }],
  [undefined, undefined, { authorization: "Bearer t$&" }],
  [{ header: "Authorization" }, [{ query: [] }], { authorization: "Bearer t$&" }],
  [{ header: "X-Other" }, [], { "x-other": "t$&" }],
  [{ format: "token {token}" }, [], { authorization: "token t$&" }],
  [{ query: "k" }, [{ oauth: [] }], { query: { k: "t$&" } }],
  [{ extraHeaders: { "x-key": "env:K" } }, [{ header: [], cookie: [] }], { cookie: "sid=t$&" }],
])("auth %j and security %j send %j", (auth, security, expected) => {
  expect(sent(auth, security)).toEqual(expected);
});

test("a Basic token may be given plain or encoded", () => {
  for (const token of ["a:b", "YTpi"]) {
    expect(sent(undefined, [{ basic: [] }], token)).toEqual({ authorization: "Basic YTpi" });
  }
});
