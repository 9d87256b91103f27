// Starts a throw-away Gitea on loopback with two ordinary users, and writes their tokens to
// secrets/. Usage: node start-gitea.mjs [PORT]. Ctrl-C stops it and deletes its data.
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { chownSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const port = process.argv[2] ?? "3000";
const url = `http://127.0.0.1:${port}/api/v1`;
const home = mkdtempSync(join(tmpdir(), "gitea-"));
const secrets = new URL("secrets/", import.meta.url);
// Gitea refuses to run as root.
const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
const options = { ...user, cwd: home, env: { PATH: process.env.PATH, HOME: home, USER: "gitea" } };
const config = ["--config", join(home, "app.ini"), "--work-path", home];

const AREAS = ["repository", "issue", "organization", "user", "package", "notification", "misc"];
const SCOPES = {
  full: AREAS.map((area) => `write:${area}`),
  read: AREAS.map((area) => `read:${area}`),
  // A token must have some scope, and this one opens nothing that is probed.
  none: ["read:activitypub"],
};

// Nothing here may reach the network: no avatars, mirrors, migrations, updates or webhooks.
const SETTINGS = `
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[service]
DEFAULT_USER_VISIBILITY = private
[repository]
DISABLE_MIGRATIONS = true
[mirror]
ENABLED = false
[webhook]
ALLOWED_HOST_LIST = nowhere.invalid
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[cors]
ENABLED = true
ALLOW_DOMAIN = https://app.example.com
[log]
LEVEL = Error
`;

writeFileSync(join(home, "app.ini"), SETTINGS);
if (user.uid) for (const path of [home, join(home, "app.ini")]) chownSync(path, user.uid, user.gid);
const gitea = (...args) => execFileSync("gitea", [...args, ...config], options);
gitea("migrate");

const server = spawn("gitea", ["web", ...config], { ...options, stdio: "ignore" });
server.on("exit", (code) => {
  rmSync(home, { recursive: true, force: true });
  process.exit(code ?? 0);
});
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => server.kill("SIGKILL"));
process.on("exit", () => server.kill("SIGKILL"));
while (!(await fetch(`${url}/version`).catch(() => undefined))?.ok) await sleep(200);

mkdirSync(secrets, { recursive: true, mode: 0o700 });
for (const account of ["a", "b"]) {
  const [name, password] = [`probe-${account}`, randomUUID()];
  const details = ["--username", name, "--password", password, "--email", `${name}@example.com`];
  gitea("admin", "user", "create", ...details, "--must-change-password=false");
  writeFileSync(new URL(`${account}-password`, secrets), password);
  for (const [kind, scopes] of Object.entries(SCOPES)) {
    const answer = await fetch(`${url}/users/${name}/tokens`, {
      method: "POST",
      headers: {
        authorization: `Basic ${btoa(`${name}:${password}`)}`,
        "content-type": "application/json",
      },
      body: JSON.stringify({ name: kind, scopes }),
    });
    writeFileSync(new URL(`${account}-${kind}`, secrets), (await answer.json()).sha1);
  }
}
console.log(`Gitea is ready at ${url}`);
