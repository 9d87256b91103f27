import { expect, test } from "vitest";
import { cli } from "../support/cli.ts";
import { BODY, FORMATS, runEveryKind, TOKENS } from "./every-kind.ts";

test("no secret, and no body of a guards run, is in any output, report or store", async () => {
  const { code, stdout, stderr, written, options } = await runEveryKind("plain");
  expect(code, stderr).toBe(1);
  expect(Object.keys(written)).toEqual(
    expect.arrayContaining(["history.db", ...FORMATS.map((format) => `report.${format}`)]),
  );
  // The store compresses its runs, so they are read back through it as well.
  const stored = await Promise.all(
    JSON.parse(written["report.json"]).map(({ id }) =>
      cli(["runs", "show", id, "--json"], options),
    ),
  );
  expect(stored.map((shown) => shown.json().summary.fail > 0)).toEqual([true, true, true, true]);

  const outputs = { stdout, stderr, ...written, ...stored.map((shown) => shown.stdout) };
  const planted = [BODY, ...Object.values(TOKENS)];
  const leaks = Object.entries(outputs).flatMap(([name, text]) =>
    planted.filter((each) => text.includes(each)).map((each) => `${each} in ${name}`),
  );
  expect(leaks).toEqual([]);
});
