import { messageOf } from "../../core/errors.ts";
import { type Adapter, readLimited, readOutput, stateless } from "./adapter.ts";

/** Posts JSON and gives the text of a successful answer. A redirect is not followed. */
export async function postJson(
  url: string,
  body: unknown,
  headers: Record<string, string>,
  signal: AbortSignal,
): Promise<string> {
  const sent = new Headers(headers);
  sent.set("content-type", "application/json");
  const init = { method: "POST", headers: sent, body: JSON.stringify(body), signal };
  const response = await fetch(url, { ...init, redirect: "manual" }).catch((error) => {
    throw new Error(`${new URL(url).host} cannot be reached: ${messageOf(error.cause ?? error)}`);
  });
  const text = await readLimited(response.body);
  if (response.ok) return text;
  throw new Error(`${new URL(url).host} answered ${response.status} ${text}`.trim());
}

export function urlAdapter(url: string, headers: Record<string, string>): Adapter {
  return stateless(async ({ request, document }, signal) =>
    readOutput(await postJson(url, document ?? request, headers, signal)),
  );
}
