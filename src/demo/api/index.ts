import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { createApp } from "./app.ts";
import type { Fault } from "./faults.ts";
import { type Account, addToken, createStore, type Store, type Token } from "./store.ts";

type Tokens = Record<"full" | "read" | "none" | "revoked" | "expired", string>;

/** A multi-tenant API on loopback, whose faults can be switched while it runs. */
export interface SampleApi {
  url: string;
  store: Store;
  tokens: Record<keyof Store["accounts"], Tokens>;
  /** Switches these faults on and all others off, and starts fresh rate-limit windows. */
  setFaults(faults: readonly Fault[]): void;
  close(): Promise<void>;
}

function issueTokens(store: Store, account: Account): Tokens {
  const issue = (traits: Partial<Token>) =>
    addToken(store.tokens, { account, scopes: ["read", "write"], ...traits }).secret;
  return {
    full: issue({}),
    read: issue({ scopes: ["read"] }),
    none: issue({ scopes: [] }),
    revoked: issue({ revokedAt: 0 }),
    expired: issue({ expiresAt: 0 }),
  };
}

export async function startSampleApi(
  options: { faults?: readonly Fault[] } = {},
): Promise<SampleApi> {
  const store = createStore();
  let active = options.faults ?? [];
  const app = createApp(store, (fault) => active.includes(fault));
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { a, b, customer } = store.accounts;
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    store,
    tokens: {
      a: issueTokens(store, a),
      b: issueTokens(store, b),
      customer: issueTokens(store, customer),
    },
    setFaults(faults) {
      active = faults;
      store.windows.clear();
    },
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
