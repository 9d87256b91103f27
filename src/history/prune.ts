import { type Query, sql } from "./database.ts";
import type { Store } from "./store.ts";

export interface PruneRule {
  olderThanMs?: number;
  /** How many of the newest runs of each kind and environment stay, whatever their age. */
  keep?: number;
}

function deleteEnded({ project }: Store, olderThanMs?: number): Query {
  const cutoff = new Date(Math.max(0, Date.now() - (olderThanMs ?? 0))).toISOString();
  return sql`
    delete from runs where project = ${project} and facts is not null
      ${olderThanMs !== undefined && sql`and created_at < ${cutoff}`}`;
}

/** Deletes the ended runs that meet every given part of the rule, and says how many. */
export function pruneRuns(store: Store, { olderThanMs, keep }: PruneRule): Promise<number> {
  const surplus = sql`and id in (
    select id from (
      select id, row_number() over (
        partition by kind, environment order by created_at desc, id desc) as place
      from runs where project = ${store.project} and facts is not null) as ranked
    where place > ${keep ?? 0})`;
  return store.db.write(sql`${deleteEnded(store, olderThanMs)} ${keep !== undefined && surplus}`);
}

/** Applies `history.keep`. The last whole run of a series stays: the next is compared with it. */
export async function pruneExpired(store: Store): Promise<void> {
  if (!store.keepMs) return;
  await store.db.write(sql`${deleteEnded(store, store.keepMs)} and (whole = 0 or exists (
    select 1 from runs as later
    where later.project = runs.project and later.kind = runs.kind
      and later.environment = runs.environment and later.mode = runs.mode
      and later.whole = 1 and later.created_at > runs.created_at))`);
}
