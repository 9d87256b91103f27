import type { Page } from "../core/api.ts";
import { MustdenyError } from "../core/errors.ts";
import { type Query, sql } from "./database.ts";
import type { Store } from "./store.ts";

export interface Paging {
  limit: number;
  cursor?: string;
}

/** A row's place in time. Neither part ever changes, so pages stay true while rows are added. */
export interface Position {
  created_at: string;
  id: string;
}

export const NEWEST_FIRST = sql`order by created_at desc, id desc`;

export function before(position: Position | undefined): Query | false {
  return !!position && sql`and (created_at, id) < (${position.created_at}, ${position.id})`;
}

function positionOf(cursor: string): Position {
  const text = Buffer.from(cursor, "base64url").toString();
  const [, created_at, id] = /^(\d{4}-[\d:.TZ-]+) ([!-~]+)$/.exec(text) ?? [];
  if (created_at && id) return { created_at, id };
  throw new MustdenyError("usage", "The cursor is not one that a page gave.");
}

/** A page of the JSON entries of a table, newest first. */
export async function readPage<T>(
  { db, project }: Store,
  table: Query,
  filter: Query | false,
  { limit, cursor }: Paging,
): Promise<Page<T>> {
  const rows = await db.all<Position & { entry: string }>(sql`
    select created_at, id, entry from ${table}
    where project = ${project} ${filter} ${before(cursor ? positionOf(cursor) : undefined)}
    ${NEWEST_FIRST} limit ${limit + 1}`);
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    items: rows.slice(0, limit).map(({ entry }) => JSON.parse(entry)),
    next: last && Buffer.from(`${last.created_at} ${last.id}`).toString("base64url"),
  };
}
