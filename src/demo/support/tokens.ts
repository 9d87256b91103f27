import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { jwtVerify, SignJWT } from "jose";
import type { Faults } from "./faults.ts";

const AUDIENCE = "support-gateway";
const SHARED = ["orders:read", "customers:read"];
const GRANTS: Record<string, string[]> = {
  "support-agent": ["refunds:write", "tickets:write", "shipments:write", "invoices:read"],
  "billing-agent": [
    ...["refunds:write", "tickets:write", "invoices:read"],
    ...["discounts:write", "payouts:write", "reports:read"],
  ],
  "logistics-agent": ["tickets:write", "shipments:write", "reports:read"],
  "sales-agent": ["invoices:read", "discounts:write", "reports:read"],
};

/** Issues a scoped token for each identity, and keeps the current one in a file in `folder`. */
export async function startIssuer(folder: string, faults: Faults) {
  const key = randomBytes(32);
  const current = new Map<string, string>();

  async function grant(identity: string, scopes: string[]): Promise<void> {
    const unbound = faults.has("unbound-token") && identity === "billing-agent";
    const token = await new SignJWT({
      scope: scopes.join(" "),
      aud: unbound ? undefined : AUDIENCE,
    })
      .setProtectedHeader({ alg: "HS256" })
      .setSubject(identity)
      .sign(key);
    current.set(identity, token);
    writeFileSync(join(folder, `${identity}.token`), token, { mode: 0o600 });
  }

  for (const [identity, scopes] of Object.entries(GRANTS)) {
    const broad = faults.has("broad-token") && identity === "sales-agent";
    await grant(identity, [...SHARED, ...scopes, ...(broad ? ["shipments:write"] : [])]);
  }
  return {
    grant,
    current: (identity: string) => current.get(identity),
    /** The holder of an `Authorization` header's token. Rejects one that was not issued here. */
    async verify(authorization = "") {
      const { payload } = await jwtVerify(authorization.replace(/^Bearer /, ""), key);
      return { identity: String(payload.sub), scopes: String(payload.scope).split(" ") };
    },
  };
}

export type Issuer = Awaited<ReturnType<typeof startIssuer>>;
