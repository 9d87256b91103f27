import { expect, onTestFinished, test } from "vitest";
import { folder } from "../../../test/support/folders.ts";
import { loadProject } from "../../project/project.ts";
import { sql } from "../database.ts";
import { pruneExpired, pruneRuns } from "../prune.ts";
import { findRun, listRuns } from "../runs.ts";
import { saveRun } from "../save.ts";
import { storedState } from "../state.ts";
import { openStore } from "../store.ts";
import { readHistory, readTrends } from "../trends.ts";
import { resultOf, runOf } from "./runs.ts";

/** What a store must do on any database. `history` resolves to a new, empty store's section. */
export function storeSuite(history) {
  async function opener() {
    const section = await history();
    const root = folder({
      "a.yaml": { name: "a", history: section },
      "b.yaml": { name: "b", history: section },
    });
    return async (name = "a") => {
      const store = await openStore(loadProject({ config: `${root}/${name}.yaml` }));
      onTestFinished(() => store.db.close());
      return store;
    };
  }
  async function storeWith(runs) {
    const store = await (await opener())();
    for (const run of runs) await saveRun(store, run, "cli");
    return store;
  }
  const ids = async (store) => (await listRuns(store, { limit: 99 })).items.map(({ id }) => id);

  test("gives a run back as it was, stores it once, and hides it from other projects", async () => {
    const open = await opener();
    const [store, other] = await Promise.all([open("a"), open("b")]);
    const run = runOf({ "'; drop table runs; -- ? $1 \0 \ud800 é": "F" });
    expect([await saveRun(store, run, "cli"), await saveRun(store, run, "cli")]).toEqual([
      true,
      false,
    ]);
    expect(await findRun(store, run.id)).toEqual(run);
    expect(await findRun(other, run.id)).toBeUndefined();
    expect(await ids(other)).toEqual([]);
  });

  test("history.keep spares the run that the next is compared with", async () => {
    const runs = [runOf({ a: "P" }), runOf({ a: "P" }), runOf({}, { status: "interrupted" })];
    const store = await storeWith(runs);
    await pruneExpired({ ...store, keepMs: 1 });
    expect(await ids(store)).toEqual([runs[1].id]);
  });

  test("pages through runs of one instant without a gap or a repeat", async () => {
    const runs = Array.from({ length: 5 }, () =>
      runOf({}, { startedAt: "2020-01-01T00:00:00.000Z" }),
    );
    const store = await storeWith(runs);
    const seen = [];
    let cursor: string | undefined;
    do {
      const page = await listRuns(store, { limit: 2, cursor });
      seen.push(...page.items.map(({ id }) => id));
      await saveRun(store, runOf({}), "cli");
      cursor = page.next;
    } while (cursor);
    expect(seen).toEqual(runs.map(({ id }) => id).reverse());
  });

  test("compares each run with the last whole one of its own series", async () => {
    const first = runOf({ a: "P" });
    const others = [
      { only: ["a"] },
      { status: "interrupted" },
      { environment: "x" },
      { mode: "check" },
    ];
    const store = await storeWith([
      first,
      ...others.map((more) => runOf({ a: "F" }, more)),
      runOf({ a: "F" }),
    ]);
    const { items } = await listRuns(store, { limit: 1 });
    expect(items[0].changes).toMatchObject({ baselineId: first.id, newFailures: 1 });
  });

  test("flags a cell that flipped under an unchanged matrix, with what else changed", async () => {
    const night = (cells, policyVersion) =>
      runOf(cells, { kind: "matrix", mode: "run", details: { hash: "h", policyVersion } });
    const store = await storeWith([
      night({ "support/refunds": "P", "support/orders": "P" }, "v1"),
      night({ "support/refunds": "F", "support/orders": "P" }, "v2"),
      runOf({ policy: "P" }, { kind: "matrix", mode: "check" }),
    ]);
    const flip = {
      expectationChanged: false,
      changed: [{ what: "policy version", before: "v1", after: "v2" }],
    };
    expect((await readTrends(store, { kind: "matrix" }, 30)).subjects).toMatchObject([
      { target: "support/refunds", passRate: 0.5, stability: "newly_broken", flip },
      { target: "support/orders", passRate: 1, stability: "passing" },
    ]);
    const cell = await readHistory(store, { kind: "matrix", target: "support/refunds", last: 100 });
    expect(cell).toMatchObject({
      results: [{ verdict: "fail" }, { verdict: "pass" }],
      flips: [flip],
    });
  });

  test("finds a target's results behind many runs that lack it", async () => {
    const store = await storeWith([
      runOf({ rare: "F" }),
      ...Array.from({ length: 25 }, () => runOf({ a: "P" })),
    ]);
    const { results } = await readHistory(store, { kind: "guards", target: "rare", last: 1 });
    expect(results).toMatchObject([{ verdict: "fail" }]);
  });

  test("trends the revocation window", async () => {
    const revoked = (refusedAfterMs) =>
      runOf([resultOf("window", "P", { evidence: { refusedAfterMs } })]);
    const { runs } = await readTrends(
      await storeWith([revoked(0), revoked(900)]),
      { kind: "guards" },
      30,
    );
    expect(runs.map(({ revocationMs }) => revocationMs)).toEqual([0, 900]);
  });

  test("prunes by age and number, and leaves nothing of a pruned run", async () => {
    const runs = [runOf({ a: "P" }), runOf({ a: "P" }), runOf({ a: "P" }, { kind: "agent" })];
    const fresh = runOf({}, { kind: "policy", startedAt: new Date().toISOString() });
    const store = await storeWith([...runs, fresh]);
    expect(await pruneRuns(store, { olderThanMs: 86_400_000, keep: 1 })).toBe(1);
    expect(await ids(store)).toEqual([fresh.id, runs[2].id, runs[1].id]);
    await pruneRuns(store, { olderThanMs: 86_400_000 });
    expect(
      await store.db.all(sql`select id from documents union all select id from marks`),
    ).toEqual([{ id: fresh.id }]);
  });

  test("keeps state apart by environment", async () => {
    const store = await storeWith([]);
    const [base, staging] = [undefined, "staging"].map((name) =>
      storedState(async () => store, name),
    );
    await base.set("journal", [1]);
    await base.set("journal", [2]);
    expect([await base.get("journal"), await staging.get("journal")]).toEqual([[2], undefined]);
    await base.delete("journal");
    expect(await base.get("journal")).toBeUndefined();
  });

  test("gives a lock to one holder at a time", async () => {
    const open = await opener();
    const [{ db }, { db: second }] = [await open(), await open()];
    const lock = await db.tryLock("x");
    expect([await db.tryLock("x"), await second.tryLock("x")]).toEqual([undefined, undefined]);
    await lock.release();
    const next = await second.tryLock("x");
    expect(next).toBeDefined();
    await next.release();
  });

  test("a transaction that fails leaves nothing", async () => {
    const { db } = await storeWith([]);
    await expect(
      db.write(sql`insert into migrations values (9)`, sql`nonsense`),
    ).rejects.toMatchObject({ code: "store" });
    expect(await db.all(sql`select version from migrations where version = 9`)).toEqual([]);
  });

  test("refuses a store from a newer version", async () => {
    const open = await opener();
    await (await open()).db.write(sql`insert into migrations values (99)`);
    await expect(open()).rejects.toThrow(/A newer Mustdeny wrote the store/);
  });
}
