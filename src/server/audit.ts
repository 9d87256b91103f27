import { randomUUID } from "node:crypto";
import type { AuditEntry, Page } from "../core/api.ts";
import { type Query, sql } from "../history/database.ts";
import { type Paging, readPage } from "../history/paging.ts";
import type { Store } from "../history/store.ts";

/** Goes in the same transaction as what it records, so that neither happens without the other. */
export function auditQuery({ project }: Store, event: Omit<AuditEntry, "at">): Query {
  const at = new Date().toISOString();
  return sql`
    insert into audit (project, created_at, id, entry)
    values (${project}, ${at}, ${randomUUID()}, ${JSON.stringify({ at, ...event })})`;
}

export function listAudit(store: Store, paging: Paging): Promise<Page<AuditEntry>> {
  return readPage(store, sql`audit`, false, paging);
}
