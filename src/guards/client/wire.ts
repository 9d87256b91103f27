import { shellQuote } from "../../core/words.ts";
import type { SignIn } from "../auth/sign-in.ts";
import { type EncodedRequest, encodeRequest } from "../openapi/encode.ts";
import { Unsendable } from "./halts.ts";
import type { Call } from "./types.ts";

/** A call as it is sent, but for its credentials. */
export function spell(call: Call): EncodedRequest & { method: string } {
  const { operation, values, preflight, rawQuery } = call;
  const sent = preflight ? { path: values.path, query: values.query } : values;
  const encoded = encodeRequest(operation, sent);
  if ("gap" in encoded) throw new Unsendable({ reason: encoded.gap });
  // A proxy that decodes %2F would resolve these, and the request would reach another object.
  if (/(\/|%2F|%5C)\.\.?(\/|%2F|%5C|$)/i.test(encoded.path.replace(/\?.*/, ""))) {
    throw new Unsendable({ reason: 'an id that holds "." or ".." could be read as another route' });
  }
  return {
    method: preflight ? "OPTIONS" : operation.method,
    path: rawQuery === undefined ? encoded.path : `${encoded.path.replace(/\?.*/, "")}?${rawQuery}`,
    headers: { ...encoded.headers, ...call.headers },
    body: encoded.body,
  };
}

export function curl(call: Call, url: string, signIn: SignIn): string {
  const { credential, operation } = call;
  const { method, path, headers, body } = spell(call);
  let credentials: string;
  if (credential === "anonymous") credentials = signIn.describeLiteral(undefined, operation);
  else if ("account" in credential) {
    credentials = signIn.describe(credential.account, credential.token, operation);
  } else credentials = signIn.describeLiteral(credential.shown ?? "env:TOKEN", operation);
  return [
    "curl",
    method === "HEAD" ? "-I" : method === "GET" ? "" : `-X ${shellQuote(method)}`,
    credentials,
    ...Object.entries(headers).map(([name, value]) => `-H ${shellQuote(`${name}: ${value}`)}`),
    body === undefined ? "" : `--data-raw ${shellQuote(body)}`,
    /[[\]{}]/.test(url + path) ? "-g" : "",
    shellQuote(url + path),
  ]
    .filter(Boolean)
    .join(" ");
}
