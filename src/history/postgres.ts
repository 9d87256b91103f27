import pg from "pg";
import { type Database, type Lock, type Query, storeError } from "./database.ts";

/** Each held lock keeps a connection, so this leaves room for the most that a worker can hold. */
const MAX_CONNECTIONS = 50;
/** The keep-alives free the locks of a machine that vanishes without closing its connections. */
const SESSION = `set search_path = mustdeny;
  set tcp_keepalives_idle = 10; set tcp_keepalives_interval = 5; set tcp_keepalives_count = 3`;

const send = (client: pg.Pool | pg.PoolClient, query: Query) =>
  client.query(
    query.text((position) => `$${position}`),
    query.values,
  );

/** Opens the database at `url`. Mustdeny's tables are in the schema `mustdeny`. */
export async function openPostgres(url: string): Promise<Database> {
  const { host, pathname } = URL.parse(url) ?? { host: "", pathname: "" };
  const name = `postgres://${host}${pathname}`;
  const fail = (cause: unknown) => Promise.reject(storeError(name, cause));
  const pool = new pg.Pool({
    connectionString: url,
    max: MAX_CONNECTIONS,
    connectionTimeoutMillis: 10_000,
    // A worker that is cut off must learn that its locks are lost before the server frees them.
    keepAlive: true,
    keepAliveInitialDelayMillis: 5_000,
    onConnect: (client) => client.query(SESSION),
  });
  // A broken connection fails its next query, which is where it is reported.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));

  /** A connection that saw an error is closed, which also ends its transaction and its locks. */
  async function closingOnError<T>(client: pg.PoolClient, action: () => Promise<T>): Promise<T> {
    return action().catch((error) => {
      client.release(true);
      throw error;
    });
  }

  async function transaction(first: Query, rest: Query[]): Promise<number> {
    const client = await pool.connect();
    return closingOnError(client, async () => {
      await client.query("begin");
      const changed = (await send(client, first)).rowCount ?? 0;
      if (changed > 0) for (const query of rest) await send(client, query);
      await client.query("commit");
      client.release();
      return changed;
    });
  }

  async function tryLock(lock: string): Promise<Lock | undefined> {
    const client = await pool.connect();
    const call = (action: string) =>
      closingOnError(client, () =>
        client.query(`select ${action}(hashtextextended($1, 0)) as done`, [`mustdeny ${lock}`]),
      );
    if (!(await call("pg_try_advisory_lock")).rows[0].done) return void client.release();
    const connection = new AbortController();
    const lose = () => connection.abort();
    client.once("error", lose);
    return {
      lost: connection.signal,
      release: () =>
        call("pg_advisory_unlock").then(
          () => client.off("error", lose).release(),
          () => {},
        ),
    };
  }

  return {
    dialect: "postgres",
    name,
    all: (query) => send(pool, query).then(({ rows }) => rows, fail),
    write: (first, ...rest) => transaction(first, rest).catch(fail),
    tryLock: (lock) => tryLock(lock).catch(fail),
    close: () => pool.end(),
  };
}
