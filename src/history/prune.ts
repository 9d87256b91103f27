import { sql } from "./database.ts";
import type { Store } from "./store.ts";

export interface PruneRule {
  olderThanMs?: number;
  /** How many of the newest runs of each kind and environment stay, whatever their age. */
  keep?: number;
}

/** Deletes the ended runs that meet every given part of the rule, and says how many. */
export function pruneRuns({ db, project }: Store, rule: PruneRule): Promise<number> {
  const { olderThanMs, keep } = rule;
  const cutoff = new Date(Math.max(0, Date.now() - (olderThanMs ?? 0))).toISOString();
  const surplus = sql`and id in (
    select id from (
      select id, row_number() over (
        partition by kind, environment order by created_at desc, id desc) as place
      from runs where project = ${project} and facts is not null) as ranked
    where place > ${keep ?? 0})`;
  return db.write(sql`
    delete from runs where project = ${project} and facts is not null
      ${olderThanMs !== undefined && sql`and created_at < ${cutoff}`}
      ${keep !== undefined && surplus}`);
}

/** Applies `history.keep`. */
export async function pruneExpired(store: Store): Promise<void> {
  if (store.keepMs) await pruneRuns(store, { olderThanMs: store.keepMs });
}
