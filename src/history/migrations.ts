import { MustdenyError } from "../core/errors.ts";
import { type Database, sql } from "./database.ts";

const OF_RUN = "foreign key (project, id) references runs (project, id) on delete cascade";

/** Append only: a released migration never changes. `bytes` is the dialect's binary type. */
const MIGRATIONS: ((bytes: string) => string[])[] = [
  (bytes) => [
    `create table runs (
      project text not null, id text not null, created_at text not null,
      kind text not null, environment text not null, mode text not null default '',
      whole integer not null default 0, entry text not null, facts text,
      primary key (project, id))`,
    "create index runs_by_time on runs (project, created_at, id)",
    "create index runs_by_kind on runs (project, kind, created_at, id)",
    "create index runs_by_environment on runs (project, environment, created_at, id)",
    "create index runs_by_series on runs (project, kind, environment, created_at, id)",
    `create table documents (
      project text not null, id text not null, body ${bytes} not null,
      primary key (project, id), ${OF_RUN})`,
    `create table marks (
      project text not null, id text not null, bucket integer not null, body ${bytes} not null,
      primary key (project, id, bucket), ${OF_RUN})`,
    `create table jobs (
      project text not null, id text not null, attempt integer not null default 0,
      deaths integer not null default 0, cancelled integer not null default 0, progress text,
      primary key (project, id), ${OF_RUN})`,
    `create table shards (
      project text not null, id text not null, batch text not null,
      task text not null, outcome text,
      primary key (project, id))`,
    `create table state (
      project text not null, environment text not null, name text not null, value text not null,
      primary key (project, environment, name))`,
    `create table keys (
      project text not null, id text not null, hash text not null unique, name text,
      scopes text not null, created_at text not null, expires_at text, revoked_at text,
      primary key (project, id))`,
    `create table audit (
      project text not null, created_at text not null, id text not null, entry text not null,
      primary key (project, created_at, id))`,
  ],
];

const LEDGER = "create table if not exists migrations (version integer primary key)";
const DIALECTS = {
  sqlite: {
    bytes: "blob",
    hasLedger: sql`select 1 from sqlite_master where name = 'migrations'`,
    makeLedger: LEDGER,
  },
  postgres: {
    bytes: "bytea",
    hasLedger: sql`select 1 where to_regclass('mustdeny.migrations') is not null`,
    // "if not exists" is not safe from a second process that starts at the same moment.
    makeLedger: `select pg_advisory_xact_lock(hashtext('mustdeny'));
      create schema if not exists mustdeny; ${LEDGER}`,
  },
};

/** Brings a store up to date. One that a newer version wrote is refused, and left as it is. */
export async function migrate(db: Database): Promise<void> {
  const { bytes, hasLedger, makeLedger } = DIALECTS[db.dialect];
  if ((await db.all(hasLedger)).length === 0) await db.write(sql([makeLedger]));
  const [row] = await db.all<{ version: number | null }>(
    sql`select max(version) as version from migrations`,
  );
  const version = row?.version ?? 0;
  if (version > MIGRATIONS.length) {
    const versions = `its format is ${version}, and this one reads up to ${MIGRATIONS.length}`;
    throw new MustdenyError("store", `A newer Mustdeny wrote the store ${db.name}: ${versions}.`, {
      hint: "Upgrade Mustdeny. The store was not changed.",
    });
  }
  for (const [index, statements] of MIGRATIONS.entries()) {
    if (index < version) continue;
    await db.write(
      sql`insert into migrations (version) values (${index + 1}) on conflict do nothing`,
      ...statements(bytes).map((statement) => sql([statement])),
    );
  }
}
