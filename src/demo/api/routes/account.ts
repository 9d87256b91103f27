import { z } from "zod";
import { bodyOf, type Call, ownItems, type Route, refuse, show } from "../route.ts";
import { addToken } from "../store.ts";

export const RATE_LIMIT = 30;
const tokenRequest = z.object({ expires_in: z.number().positive().optional() });

function search(call: Call) {
  const text = call.http.req.query("q") ?? "";
  const { projects } = call.store;
  return ownItems(call, projects).filter(({ fields }) => String(fields.name).includes(text));
}

const searching = {
  scope: "read",
  query: z.object({ q: z.string().optional() }),
  answer: "list",
  limit: RATE_LIMIT,
} as const;

export const accountRoutes: Route[] = [
  { target: "GET /status", summary: "Check the service", handle: () => ({ ok: true }) },
  { target: "GET /version", summary: "Get the API's version", handle: () => ({ version: 1 }) },
  {
    target: "GET /me",
    summary: "Get the caller's account",
    scope: "read",
    handle: ({ account }) => ({ name: account.name, probe: account.probe }),
  },
  {
    target: "GET /usage",
    summary: "Count this month's billed calls",
    scope: "read",
    handle: ({ account }) => ({ billedCalls: account.billedCalls }),
  },
  {
    target: "GET /invoices",
    summary: "List invoices",
    scope: "read",
    answer: "list",
    handle: ({ account }) => (account.billedCalls ? [{ cents: account.billedCalls }] : []),
  },
  {
    target: "GET /audit-log",
    summary: "List changes to the account",
    scope: "read",
    answer: "list",
    handle: ({ store, account }) => store.audit.filter((entry) => entry.account === account.name),
  },
  {
    target: "GET /notifications",
    summary: "List unread notifications",
    scope: "read",
    answer: "list",
    handle: () => [],
  },
  {
    ...searching,
    target: "GET /search",
    summary: "Search projects",
    handle: (call: Call) => search(call).map(show),
  },
  {
    ...searching,
    target: "GET /suggestions",
    summary: "Complete a project's name",
    handle: (call: Call) => search(call).map(({ fields }) => ({ name: fields.name })),
  },
  {
    target: "POST /tokens",
    summary: "Make a read-only token",
    scope: "write",
    body: tokenRequest,
    answer: "created",
    async handle(call) {
      const { expires_in } = await bodyOf(call, tokenRequest);
      const expiresAt = expires_in && Date.now() + expires_in * 1000;
      const { account, store } = call;
      const { id, secret } = addToken(store.tokens, { account, scopes: ["read"], expiresAt });
      return { id, token: secret, expires_in };
    },
  },
  {
    target: "DELETE /tokens/{id}",
    summary: "Revoke a token",
    scope: "write",
    answer: "deleted",
    handle({ http, store, account }) {
      const token = [...store.tokens.values()].find(({ id }) => id === http.req.param("id"));
      if (token?.account !== account) refuse(404, "Not found.");
      token.revokedAt = Date.now();
    },
  },
];
