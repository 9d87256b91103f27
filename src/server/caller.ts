import type { Scope } from "../core/api.ts";
import { findKey, type KeyRecord, keyStatus } from "./keys.ts";
import { LOCAL_MCP } from "./local-runs.ts";
import type { Worker } from "./queue/worker.ts";
import { Refusal } from "./refusal.ts";
import type { Tenant } from "./tenant.ts";

/** Who asks, and the one project that they can reach. */
export interface Caller {
  tenant: Tenant;
  worker: Pick<Worker, "wake">;
  /** Absent only for `mustdeny mcp` without a key, whose user can read the store anyway. */
  key?: KeyRecord;
  /** Set over stdio, where runs are carried out by the process that was asked for them. */
  owner?: string;
}

export function actorOf({ key }: Caller): string {
  return key ? `key:${key.id}` : LOCAL_MCP;
}

function unauthorized(detail: string, challenge = ', error="invalid_token"'): Refusal {
  return new Refusal(401, detail, { "www-authenticate": `Bearer realm="mustdeny"${challenge}` });
}

/** Looks the key up on every call, so that revoking it takes effect at once. */
export async function authenticate(tenants: Tenant[], secret: string | undefined) {
  if (!secret) throw unauthorized("Send a key as `Authorization: Bearer KEY`.", "");
  const lookups = tenants.map(async (tenant) => {
    const key = await findKey(tenant.store, secret);
    if (!key) throw undefined;
    return { tenant, key };
  });
  // One project's store being down shuts out no other project.
  const found = await Promise.any(lookups).catch(({ errors }: AggregateError) => {
    throw errors.find(Boolean) ?? unauthorized("The key is not known.");
  });
  const status = keyStatus(found.key);
  if (status !== "active") throw unauthorized(`The key is ${status}.`);
  return found;
}

export function requireScope({ key }: Caller, scope: Scope): void {
  if (!key || key.scopes.includes(scope) || key.scopes.includes("reliability:run")) return;
  throw new Refusal(403, `The key lacks the scope ${scope}.`, {
    "www-authenticate": `Bearer realm="mustdeny", error="insufficient_scope", scope="${scope}"`,
  });
}
