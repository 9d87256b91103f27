import { createHash, randomBytes } from "node:crypto";
import type { Scope } from "../core/api.ts";
import { MustdenyError } from "../core/errors.ts";
import { type Query, sql } from "../history/database.ts";
import type { Store } from "../history/store.ts";
import { auditQuery } from "./audit.ts";

/** All that is kept of a key, beside its hash. */
export interface KeyRecord {
  id: string;
  name?: string;
  scopes: Scope[];
  createdAt: string;
  expiresAt?: string;
  revokedAt?: string;
}

interface KeyRow {
  id: string;
  name: string | null;
  scopes: string;
  created_at: string;
  expires_at: string | null;
  revoked_at: string | null;
}

/** A key is 256 random bits, so a slow hash would add nothing. */
const hashOf = (key: string) => createHash("sha256").update(key).digest("hex");

async function selectKeys({ db, project }: Store, filter: Query): Promise<KeyRecord[]> {
  const rows = await db.all<KeyRow>(sql`select * from keys where project = ${project} ${filter}`);
  return rows.map((row) => ({
    id: row.id,
    name: row.name ?? undefined,
    scopes: JSON.parse(row.scopes),
    createdAt: row.created_at,
    expiresAt: row.expires_at ?? undefined,
    revokedAt: row.revoked_at ?? undefined,
  }));
}

export function listKeys(store: Store): Promise<KeyRecord[]> {
  return selectKeys(store, sql`order by created_at`);
}

export async function findKey(store: Store, key: string): Promise<KeyRecord | undefined> {
  return (await selectKeys(store, sql`and hash = ${hashOf(key)}`))[0];
}

export function keyStatus({ revokedAt, expiresAt }: KeyRecord): "active" | "expired" | "revoked" {
  if (revokedAt) return "revoked";
  return expiresAt && Date.parse(expiresAt) <= Date.now() ? "expired" : "active";
}

/** The only time that the key itself is seen. */
export async function createKey(
  store: Store,
  { name, scopes, expiresAt }: Pick<KeyRecord, "name" | "scopes" | "expiresAt">,
): Promise<KeyRecord & { key: string }> {
  const key = `mdk_${randomBytes(32).toString("hex")}`;
  const id = randomBytes(6).toString("hex");
  const createdAt = new Date().toISOString();
  await store.db.write(
    sql`insert into keys (project, id, hash, name, scopes, created_at, expires_at)
      values (${store.project}, ${id}, ${hashOf(key)}, ${name ?? null},
        ${JSON.stringify(scopes)}, ${createdAt}, ${expiresAt ?? null})`,
    auditQuery(store, {
      actor: "cli",
      action: "key.create",
      subject: id,
      detail: scopes.join(" "),
    }),
  );
  return { key, id, name, scopes, createdAt, expiresAt };
}

/** Takes a key's id or the key itself, which may be all that one has of a leaked key. */
export async function revokeKey(store: Store, idOrKey: string): Promise<KeyRecord> {
  const [found] = await selectKeys(store, sql`and (id = ${idOrKey} or hash = ${hashOf(idOrKey)})`);
  if (!found) {
    throw new MustdenyError("usage", "This project has no such key.", {
      hint: "`mustdeny keys list` shows the ids.",
    });
  }
  const revokedAt = found.revokedAt ?? new Date().toISOString();
  await store.db.write(
    sql`update keys set revoked_at = ${revokedAt}
      where project = ${store.project} and id = ${found.id} and revoked_at is null`,
    auditQuery(store, { actor: "cli", action: "key.revoke", subject: found.id }),
  );
  return { ...found, revokedAt };
}
