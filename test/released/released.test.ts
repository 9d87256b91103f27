// format-1/ holds a Run of each kind of the sample system and a store, as the first release wrote
// them. Never change those files: when a format changes, add a folder beside them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { KINDS } from "../../src/core/run.ts";
import { storedState } from "../../src/history/state.ts";
import { withStore } from "../../src/history/store.ts";
import { readHistory, readTrends } from "../../src/history/trends.ts";
import { loadProject } from "../../src/project/project.ts";
import { REPORT_FORMATS } from "../../src/report/index.ts";
import { listAudit } from "../../src/server/audit.ts";
import { listKeys } from "../../src/server/keys.ts";
import { agentProject } from "../server/support.ts";
import { cli } from "../support/cli.ts";

const released = (name) => readFileSync(new URL(`format-1/${name}`, import.meta.url));
const runOf = (kind) => JSON.parse(released(`${kind}.json`));

function project() {
  const files = Object.fromEntries(KINDS.map((kind) => [`${kind}.json`, released(`${kind}.json`)]));
  const cwd = agentProject({ name: "released" }, { ...files, ".mustdeny/history.db": released("history.db") });
  return { cwd, mustdeny: (...args) => cli(args, { cwd }) };
}

test.each(KINDS)("the %s run opens from its file and the store, in every report", async (kind) => {
  const { cwd, mustdeny } = project();
  const run = runOf(kind);
  const failures = run.results.filter(({ verdict }) => verdict === "fail");
  const reports = REPORT_FORMATS.flatMap((format) => ["--report", `report.${format}`]);

  const shown = await mustdeny("runs", "show", run.id, ...reports);
  expect([shown.code, shown.stdout]).toEqual([0, expect.stringContaining(`FAILED  ${kind}`)]);
  const report = (format) => readFileSync(join(cwd, `report.${format}`), "utf8");
  expect(JSON.parse(report("json"))).toEqual(run);
  for (const format of REPORT_FORMATS) expect(report(format)).toContain(failures[0].probe.split("_")[0]);

  const compared = await mustdeny("runs", "compare", `${kind}.json`, run.id, "--json");
  const { knownFailures, newFailures, lostCoverage } = compared.json();
  expect([knownFailures.length, newFailures, lostCoverage]).toEqual([failures.length, [], []]);
});

test("the store lists and compares its runs, and takes one that is judged by them", async () => {
  const { mustdeny } = project();
  const regression = await mustdeny("runs", "compare", runOf("guards").id, "--json");
  expect([regression.code, regression.json().newFailures]).toMatchObject([
    1,
    [{ target: "GET /projects/{id}", class: "guard_open", before: "pass" }],
  ]);

  const { id } = runOf("agent");
  for (const baseline of ["agent.json", id]) {
    const [run] = (await mustdeny("run", "--json", "--baseline", baseline)).json();
    expect(run.baseline).toMatchObject({ baselineId: id, fixed: [{ id: "order-summary" }] });
  }
  const listed = (await mustdeny("runs", "list", "--json")).json();
  expect(listed.map(({ kind }) => kind).sort().join(" ")).toBe("agent agent agent guards guards matrix policy");
});

test("the store keeps its trends, keys, audit trail and fixtures", async () => {
  const config = join(project().cwd, "mustdeny.yaml");
  await withStore(loadProject({ config }), async (store) => {
    const { subjects } = await readTrends(store, { kind: "guards" }, 30);
    expect(subjects[0]).toMatchObject({ target: "GET /projects/{id}", stability: "newly_broken" });
    const history = await readHistory(store, { kind: "guards", target: subjects[0].target, probe: "cross_account_read", last: 5 });
    expect(history.results.map(({ verdict }) => verdict)).toEqual(["fail", "pass"]);
    expect(await listKeys(store)).toMatchObject([{ name: "old", revokedAt: expect.any(String) }]);
    const { items } = await listAudit(store, { limit: 5 });
    expect(items.map(({ action }) => action)).toEqual(["key.revoke", "key.create"]);
    const fixtures = await storedState(async () => store).get(`guards ${runOf("guards").details.url}`);
    expect(fixtures).toMatchObject({ format: 1, journal: [] });
  });
});
