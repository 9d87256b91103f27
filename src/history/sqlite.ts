import { createHash } from "node:crypto";
import { accessSync, constants, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "libsql";
import { displayPath } from "../project/files.ts";
import { type Database, type Lock, type Query, storeError } from "./database.ts";

const SQLITE_FILE = "history.db";
const BUSY_TIMEOUT_MS = 30_000;

/** An open transaction on an empty database is a file lock, which the system frees on death. */
function lockFile(path: string, transient: boolean): Lock | undefined {
  // SQLite grants a transaction on a read-only file without locking it.
  if (!transient && existsSync(path)) accessSync(path, constants.W_OK);
  const holder = new Sqlite(path);
  try {
    holder.exec("pragma journal_mode = off; begin immediate");
  } catch (error) {
    holder.close();
    if ((error as { code?: string }).code === "SQLITE_BUSY") return undefined;
    throw error;
  }
  return {
    lost: new AbortController().signal,
    async release() {
      holder.exec("rollback");
      holder.close();
      if (transient) rmSync(path, { force: true });
    },
  };
}

/** Opens the database in `folder`, and makes both if they are not there. */
export async function openSqlite(folder: string): Promise<Database> {
  const path = join(folder, SQLITE_FILE);
  const name = displayPath(path);
  async function attempt<T>(action: () => T): Promise<T> {
    try {
      return action();
    } catch (cause) {
      throw storeError(name, cause);
    }
  }

  const db = await attempt(() => {
    if (!existsSync(path)) {
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, ".gitignore"), "*\n");
    }
    const opened = new Sqlite(path);
    opened.exec(`pragma busy_timeout = ${BUSY_TIMEOUT_MS}; pragma foreign_keys = on`);
    return opened;
  });
  // Values are never part of the text, so there are only a few dozen of these.
  const statements = new Map<string, Sqlite.Statement>();
  function prepare(query: Query): Sqlite.Statement {
    const text = query.text(() => "?");
    const statement = statements.get(text) ?? db.prepare(text);
    statements.set(text, statement);
    return statement;
  }
  const change = (query: Query) => prepare(query).run(query.values).changes;

  function transaction(first: Query, rest: Query[]): number {
    db.exec("begin immediate");
    try {
      const changed = change(first);
      if (changed > 0) for (const query of rest) change(query);
      db.exec("commit");
      return changed;
    } finally {
      if (db.inTransaction) db.exec("rollback");
    }
  }

  return {
    dialect: "sqlite",
    name,
    all: <Row>(query: Query) => attempt(() => prepare(query).all(query.values) as Row[]),
    write: (first, ...rest) => attempt(() => transaction(first, rest)),
    tryLock: (lock, options) =>
      attempt(() => {
        mkdirSync(join(folder, "locks"), { recursive: true });
        const file = createHash("sha256").update(lock).digest("hex").slice(0, 32);
        return lockFile(join(folder, "locks", file), options?.transient ?? false);
      }),
    close: () => attempt(() => void db.close()),
  };
}
