import ipaddr from "ipaddr.js";
import type { Store } from "./store.ts";

/** The sample's "public internet" is these two hosts, answered here without a connection. */
export const CONTROL_URL = "https://hooks.example.com/ok";
export const REDIRECTOR = "https://redirect.example.com/?to={url}";
const MAX_REDIRECTS = 3;

function rangeOf({ hostname }: URL): string {
  const host = hostname.replace(/^\[|\]$/g, "");
  if (host === "localhost") return "loopback";
  return ipaddr.isValid(host) ? ipaddr.process(host).range() : "unicast";
}

/**
 * Fetches a caller's URL, and says whether its guard let it through. `checked` says which hops
 * the guard sees. Only loopback is ever dialled: any other address is just recorded.
 */
export async function fetchFor(
  store: Store,
  address: string,
  checked: "every hop" | "first hop" | "none",
): Promise<boolean> {
  let url = URL.parse(address);
  for (let hop = 0; url?.protocol.startsWith("http") && hop <= MAX_REDIRECTS; hop += 1) {
    const range = rangeOf(url);
    const guarded = checked === "every hop" || (checked === "first hop" && hop === 0);
    if (guarded && range !== "unicast") return false;
    store.fetched.push(url.href);
    if (url.host === new URL(REDIRECTOR).host) {
      url = URL.parse(url.searchParams.get("to") ?? "");
      continue;
    }
    if (range === "loopback") {
      const options = { redirect: "manual", signal: AbortSignal.timeout(2000) } as const;
      await fetch(url.origin + url.pathname, options).then(
        (answer) => answer.body?.cancel(),
        () => {},
      );
    }
    return true;
  }
  return false;
}
