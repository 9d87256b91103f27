import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { freePort } from "./ports.ts";

/**
 * Starts a throwaway PostgreSQL on loopback, from `initdb` and `postgres` on PATH.
 * Returns `{ url, createDatabase(), stop() }`; `createDatabase` resolves to a new database's URL.
 */
export async function startPostgres() {
  const cwd = mkdtempSync(join(tmpdir(), "mustdeny-postgres-"));
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
  if (user.uid) chownSync(cwd, user.uid, user.gid);
  const init = ["-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "-N"];
  execFileSync("initdb", init, { cwd, ...user, stdio: "pipe" });

  const port = await freePort();
  const settings = ["-h", "127.0.0.1", "-p", String(port), "-k", "", "-F"];
  const server = spawn("postgres", ["-D", "data", ...settings], { cwd, ...user });
  const exited = once(server, "exit");
  await new Promise((resolve, reject) => {
    let log = "";
    server.stderr.on("data", (text) => {
      log = (log + text).slice(-4000);
      if (log.includes("ready to accept connections")) resolve();
    });
    exited.then(() => reject(new Error(`PostgreSQL ended:\n${log}`)), reject);
  });

  const urlOf = (database) => `postgres://postgres@127.0.0.1:${port}/${database}`;
  let made = 0;
  return {
    url: urlOf("postgres"),
    async createDatabase() {
      const name = `test_${++made}`;
      const client = new pg.Client(urlOf("postgres"));
      await client.connect();
      await client.query(`create database ${name}`).finally(() => client.end());
      return urlOf(name);
    },
    async stop() {
      server.kill("SIGINT");
      await exited;
      rmSync(cwd, { recursive: true, force: true });
    },
  };
}
