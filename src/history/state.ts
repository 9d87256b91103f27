import type { State } from "../project/kind.ts";
import { sql } from "./database.ts";
import type { Store } from "./store.ts";

/** A kind's State, in the store, so that any worker can undo what another left behind. */
export function storedState(open: () => Promise<Store>, environment = ""): State {
  const at = ({ project }: Store, key: string) =>
    sql`project = ${project} and environment = ${environment} and name = ${key}`;
  return {
    async get(key) {
      const store = await open();
      const [row] = await store.db.all<{ value: string }>(
        sql`select value from state where ${at(store, key)}`,
      );
      return row && JSON.parse(row.value);
    },
    async set(key, value) {
      const json = JSON.stringify(value ?? null);
      const { db, project } = await open();
      await db.write(sql`
        insert into state (project, environment, name, value)
        values (${project}, ${environment}, ${key}, ${json})
        on conflict (project, environment, name) do update set value = excluded.value`);
    },
    async delete(key) {
      const store = await open();
      await store.db.write(sql`delete from state where ${at(store, key)}`);
    },
  };
}
