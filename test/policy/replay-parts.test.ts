import { describe, expect, test } from "vitest";
// Threads run built code.
import { mergeTallies } from "../../dist/policy/replay/merge.js";
import { replay } from "../../dist/policy/replay/replay.js";
import { dice } from "../../src/policy/cedar/testing/generate.ts";
import { event, forbid, jobOf } from "../../src/policy/replay/testing/helpers.ts";

/** About 7 MiB with every outcome in it, and the counts that it must give. */
function traffic(tools) {
  const { below, pick } = dice(tools);
  const expected = { unchanged: 0, allowToDeny: 0, unknown: 0, drift: 0, unreadable: 0 };
  const lines = Array.from({ length: 20_000 }, (_, n) => {
    const outcome = pick(Object.keys(expected));
    expected[outcome]++;
    return event({
      time: new Date(1772355600000 + n).toJSON(),
      correlationId: "c".repeat(200),
      resource: outcome === "unreadable" ? "" : `Tool::"${below(tools)}"`,
      context: outcome === "unknown" ? {} : { n: outcome === "allowToDeny" ? n + 1 : 0 },
      decision: outcome === "drift" ? "deny" : "allow",
    });
  });
  return { expected, job: jobOf(lines, { draft: forbid("context.n > 0") }) };
}

describe.each([
  [10, 10],
  [1200, 1],
])("a log that names %i tools", (tools, groups) => {
  const { job, expected } = traffic(tools);
  const single = replay(job, { threads: 1 });

  test(`gives the right counts, in ${groups} groups`, async () => {
    expect((await single).counts).toMatchObject(expected);
    expect((await single).changes).toHaveLength(groups);
  });

  test("gives the same tally on threads", async () => {
    expect(await replay(job, { threads: 3 })).toEqual(await single);
  });

  test("gives the same tally from shards, however they are merged", async () => {
    const shard = async (index) =>
      JSON.parse(JSON.stringify(await replay(job, { shard: { index, of: 3 } })));
    const [a, b, c] = await Promise.all([0, 1, 2].map(shard));
    expect(Math.min(a.counts.events, b.counts.events, c.counts.events)).toBeGreaterThan(0);
    expect(mergeTallies(mergeTallies(a, b), c)).toEqual(await single);
    expect(mergeTallies(c, mergeTallies(b, a))).toEqual(await single);
  });
});
