import {
  chmodSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import Sqlite from "libsql";
import { expect, test } from "vitest";
import { runOf } from "../../src/history/testing/runs.ts";
import { loadProject } from "../../src/project/project.ts";
import { changedKinds } from "../../src/runner/changed.ts";
import {
  agentProject,
  linesOf,
  matrixProject,
  orderCase,
  touch,
  until,
} from "../server/support.ts";
import { cli, startCli } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { commit, git } from "./git.ts";

const inFolder =
  (cwd) =>
  (...args) =>
    cli(args, { cwd });

test("a baseline, by file or id, blocks a new failure and lost coverage but no known failure", async () => {
  const cwd = agentProject({}, { "cases/other.yaml": orderCase("other") });
  const mustdeny = inFolder(cwd);
  const [clean] = (await mustdeny("run", "--json", "--report", "clean.json")).json();
  touch(cwd, "fault");
  const broken = await mustdeny("run", "--json", "--baseline", "clean.json");
  const [{ id, baseline }] = broken.json();
  expect([broken.code, baseline.baselineId, baseline.newFailures.length]).toEqual([1, clean.id, 2]);
  expect((await mustdeny("run", "--baseline", id)).code).toBe(0);

  rmSync(join(cwd, "cases/other.yaml"));
  const fewer = await mustdeny("run", "--baseline", id.slice(0, 8));
  expect([fewer.code, fewer.stdout]).toEqual([1, expect.stringMatching(/Lost coverage\n.*other/)]);

  const compared = await mustdeny("runs", "compare", clean.id, id, "--json");
  expect([compared.code, compared.json()]).toEqual([1, baseline]);
  expect((await mustdeny("runs", "show", clean.id, "--json")).json()).toEqual(clean);
  expect((await mustdeny("runs", "trends", "agent")).stdout).toMatch(
    /order-summary.*newly broken +25% +\.FFF/,
  );
});

test.each([
  ["nowhere", /neither a file nor a stored run/],
  ["guards.json", /holds no agent run/],
  ["newer.json", /newer\.json:2:\d+ +format must be 1/],
])("the baseline %s is refused before anything is probed", async (baseline, message) => {
  const cwd = agentProject(
    {},
    { "guards.json": runOf({}), "newer.json": runOf({}, { format: 2 }) },
  );
  const { code, stderr } = await cli(["run", "--baseline", baseline], { cwd });
  expect([code, stderr, linesOf(cwd, "starts")]).toEqual([2, expect.stringMatching(message), []]);
});

test("a kind that leaves the config is lost coverage, and a new one is judged on its own", async () => {
  const cwd = agentProject();
  const mustdeny = inFolder(cwd);
  const [agent] = (await mustdeny("run", "--json", "--report", "agent.json")).json();
  writeFileSync(join(cwd, "both.json"), JSON.stringify([agent, runOf({ a: "P" })]));
  const reports = ["md", "html", "sarif", "xml"].flatMap((type) => ["--report", `out.${type}`]);
  const { code, stdout, stderr } = await mustdeny("run", "--baseline", "both.json", ...reports);
  expect([code, stderr.match(/Wrote/g).length]).toEqual([1, 4]);
  expect(stdout).toMatch(/Lost coverage\n.*read +a/);
  expect((await mustdeny("run", "agent", "--baseline", "both.json")).code).toBe(0);
  expect((await mustdeny("run", "--only", "order-*", "--baseline", "both.json")).code).toBe(0);

  expect((await mustdeny("runs", "compare", "both.json", "agent.json")).stderr).toMatch(
    /guards is not compared/,
  );
  writeFileSync(join(cwd, "both.json"), JSON.stringify([agent, runOf({ a: "F" })]));
  expect((await mustdeny("runs", "compare", "agent.json", "both.json")).code).toBe(1);
});

test("`run` covers every kind, and tells what it found even if a later kind is refused", async () => {
  const cwd = agentProject(
    { policy: { scopes: { org: "org.cedar" }, cases: "policy.yaml" } },
    {
      "org.cedar": "permit (principal, action, resource);",
      "policy.yaml": [
        {
          name: "reads",
          principal: 'A::"a"',
          action: 'Action::"read"',
          resource: 'R::"r"',
          expect: "allow",
        },
      ],
    },
  );
  const outcome = async (...flags) => {
    const { code, json } = await cli(["run", "--json", ...flags], { cwd });
    return [code, ...json().map(({ kind }) => kind)];
  };
  expect(await outcome()).toEqual([0, "agent", "policy"]);
  expect(await outcome("--only", "reads")).toEqual([0, "policy"]);
  touch(cwd, "fault");
  writeFileSync(join(cwd, "org.cedar"), "permit (");
  expect(await outcome()).toEqual([1, "agent"]);
});

test("imports runs once, whole or not at all, and keeps them when the folder is renamed", async () => {
  const runs = [runOf({ a: "P" }), runOf({ a: "F" })];
  const root = folder({
    "one/saved/list.json": runs.toReversed(),
    "one/saved/windows.json": Buffer.from(`\ufeff${JSON.stringify(runs[0])}\r\n`, "utf16le"),
    "one/bad.json": { ...runs[0], results: [{ id: "a" }] },
  });
  const before = inFolder(join(root, "one"));
  expect((await before("runs", "import", "saved", "bad.json")).code).toBe(2);
  expect((await before("runs", "import", "saved", "--json")).json()).toEqual({
    imported: 2,
    skipped: 1,
  });

  renameSync(join(root, "one"), join(root, "two"));
  const after = inFolder(join(root, "two"));
  expect((await after("runs", "list")).stdout).toMatch(/failed, regression.*\n.*passed/);
  expect((await after("runs", "prune", "--keep", "1")).stdout).toBe("Pruned 1 run.\n");
});

test.each([
  ["runs prune --older-than 6m", 2, "minutes or months"],
  ["runs prune --older-than 30min", 0, "Pruned 0 runs."],
  ["runs list --env typo", 0, "No stored run matches."],
  ["keys create --scope reliability:run --expires 2030-02-31", 2, "Give a date"],
  ["keys create --scope reliability:run --expires 2030-02-28", 0, "copy it now"],
])("`%s` exits %i", async (command, status, said) => {
  const { code, stdout, stderr } = await cli(command.split(" "), { cwd: agentProject() });
  expect(stdout + stderr).toContain(said);
  expect(code).toBe(status);
});

test("a newer store is refused untouched, and costs a run only a warning", async () => {
  const cwd = agentProject({}, { fault: "" });
  const file = join(cwd, ".mustdeny/history.db");
  await cli(["runs", "list"], { cwd });
  const db = new Sqlite(file);
  db.exec("insert into migrations values (2)");
  db.close();
  const bytes = readFileSync(file);
  expect(await cli(["runs", "list"], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("newer Mustdeny"),
  });
  const run = await cli(["run", "--json"], { cwd });
  expect([run.code, run.json()[0].warnings[0]]).toEqual([
    1,
    expect.stringMatching(/not stored.*newer/),
  ]);
  expect(readFileSync(file).equals(bytes)).toBe(true);
});

test.each([
  ["cannot be made", {}, { ".mustdeny": "a file" }],
  ["is damaged", {}, { ".mustdeny/history.db": "not a database, by a long way" }],
  ["is down", { history: { url: "postgres://me:hunter2@127.0.0.1:1/x" } }, {}],
])("a store that %s loses no verdict", async (_, config, files) => {
  const { code, stdout } = await cli(["run"], { cwd: agentProject(config, files) });
  expect([code, stdout]).toEqual([
    0,
    expect.stringContaining("The run was not stored. Cannot use"),
  ]);
  expect(stdout).not.toContain("hunter2");
});

test("--changed-since runs the kinds whose inputs or watched paths changed", async () => {
  const cwd = agentProject(
    { watch: { agent: ["src/**/*.md"] } },
    { "src/a/prompt.md": "", ".gitignore": "starts" },
  );
  const ran = async (ref) => {
    const { code, json } = await cli(["run", "--json", "--changed-since", ref], { cwd });
    return code === 0 ? json().map(({ kind }) => kind) : code;
  };
  git(cwd, "init");
  commit(cwd);
  touch(cwd, "src/unrelated.ts");
  expect(await ran("HEAD")).toEqual([]);
  writeFileSync(join(cwd, "cases/new.yaml"), JSON.stringify(orderCase("new")));
  expect(await ran("HEAD")).toEqual(["agent"]);
  expect(git(cwd, "status", "--short")).not.toContain(".mustdeny");
  commit(cwd);
  git(cwd, "mv", "src/a/prompt.md", "moved.md");
  commit(cwd);
  expect([await ran("HEAD~1"), await ran("no-such-ref")]).toEqual([["agent"], 2]);
});

test("--changed-since sees a command's script, and what a link among the inputs points to", async () => {
  const cwd = agentProject(
    { agent: { cases: "cases", adapter: `cmd:sh 'bin/my agent.sh' --in=bin/prompt.txt .` } },
    { "bin/my agent.sh": "", "bin/prompt.txt": "", "shared/case.yaml": orderCase("shared") },
  );
  symlinkSync("../shared/case.yaml", join(cwd, "cases/shared.yaml"));
  git(cwd, "init");
  const affects = async (change) => {
    commit(cwd);
    change();
    const project = loadProject({ config: join(cwd, "mustdeny.yaml") });
    return (await changedKinds(project, ["agent"], "HEAD")).changed.length > 0;
  };
  const edit = (name) => () => writeFileSync(join(cwd, name), "# edited");
  expect(await affects(edit("bin/other.sh"))).toBe(false);
  expect(await affects(edit("bin/my agent.sh"))).toBe(true);
  expect(await affects(() => rmSync(join(cwd, "bin/prompt.txt")))).toBe(true);
  expect(await affects(edit("shared/case.yaml"))).toBe(true);
});

test("a watched glob covers the folders that it matches, and one that matches nothing is told", async () => {
  const cwd = agentProject(
    { watch: { agent: ["services/*", "promts"] } },
    { "services/api/a": "" },
  );
  git(cwd, "init");
  commit(cwd);
  touch(cwd, "services/api/b");
  const { json, stderr } = await cli(["run", "--json", "--changed-since", "HEAD"], { cwd });
  expect(json()).toMatchObject([{ kind: "agent" }]);
  expect(stderr.match(/watch\.agent names \S+/g)).toEqual(["watch.agent names promts,"]);
});

test("history.keep prunes after a run, but for what the next run of a kind is compared with", async () => {
  const old = [runOf({ a: "P" }), runOf({ a: "P" }), runOf({}, { status: "interrupted" })];
  const replaced = runOf({ a: "P" }, { kind: "agent", mode: "run" });
  const mustdeny = inFolder(
    agentProject({ history: { keep: "30d" } }, { "old.json": [...old, replaced] }),
  );
  await mustdeny("runs", "import", "old.json");
  const [made] = (await mustdeny("run", "--json")).json();
  const kept = (await mustdeny("runs", "list", "--json")).json();
  expect(kept.map(({ id }) => id)).toEqual([made.id, old[1].id]);

  const minutes = await cli(["run"], { cwd: agentProject({ history: { keep: "6m" } }) });
  expect([minutes.code, minutes.stderr]).toEqual([2, expect.stringMatching(/at least 1d/)]);
});

test("a damaged run is named, and stops no later one from being stored", async () => {
  const cwd = agentProject();
  const mustdeny = inFolder(cwd);
  const [{ id }] = (await mustdeny("run", "--json")).json();
  const db = new Sqlite(join(cwd, ".mustdeny/history.db"));
  db.exec("update documents set body = x'00'; update marks set body = x'00'");
  db.close();
  const [later] = (await mustdeny("run", "--json")).json();
  expect((await mustdeny("runs", "show", later.id, "--json")).json()).toEqual(later);
  for (const args of [
    ["show", id],
    ["trends", "agent"],
  ]) {
    const { code, stderr } = await mustdeny("runs", ...args);
    expect([code, stderr.split("\n")[0]]).toEqual([2, `The stored run ${id} is damaged.`]);
  }
});

// Root may write to any file.
test.skipIf(process.getuid?.() === 0)(
  "a run that cannot take its lock probes nothing",
  async () => {
    const cwd = matrixProject(`note("in")`);
    await cli(["run"], { cwd });
    const locks = join(cwd, ".mustdeny/locks");
    for (const name of readdirSync(locks)) chmodSync(join(locks, name), 0o444);
    const { code, stderr } = await cli(["run"], { cwd });
    expect([code, stderr]).toEqual([2, expect.stringMatching(/permission denied/)]);
    expect(linesOf(cwd, "notes")).toEqual(["in"]);
  },
);

test("runs on one system take turns, across environments, and a killed one frees it at once", async () => {
  const cwd = matrixProject(
    `note("in"); while (existsSync(here("hold"))) await sleep(50); await sleep(500); note("out")`,
    { environments: { nightly: { matrix: { settle: "1ms" } } } },
  );
  touch(cwd, "hold");
  const killed = startCli(["run"], { cwd });
  await until(() => linesOf(cwd, "notes").length > 0);
  const waiting = [cli(["run"], { cwd }), cli(["run", "--env", "nightly"], { cwd })];
  killed.child.kill("SIGKILL");
  await killed.finished;
  rmSync(join(cwd, "hold"));
  expect((await Promise.all(waiting)).map(({ code }) => code)).toEqual([0, 0]);
  expect(linesOf(cwd, "notes")).toEqual(["in", "in", "out", "in", "out"]);
});
