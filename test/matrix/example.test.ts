import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { ALL_FAULTS } from "../../src/demo/support/faults.ts";
import { startSupportStack } from "../../src/demo/support/stack.ts";
import { cli, ROOT } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { outcomes, resultOf, runIn } from "./support.ts";

async function staging(faults) {
  const cwd = folder();
  cpSync(join(ROOT, "examples/support-matrix"), cwd, { recursive: true });
  onTestFinished((await startSupportStack(cwd, faults)).stop);
  return cwd;
}

const findings = ({ results }) =>
  results
    .filter(({ verdict }) => verdict !== "pass")
    .map((result) => `${result.target} ${result.evidence.repair?.kind ?? result.class}`);

const PLANTED = {
  "unchecked-tool": "support/discounts enforcement",
  "loose-rule": "logistics/invoices matrix",
  "broad-token": "sales/shipments scope_inflation",
  "broken-tool": "logistics/payouts system_error",
  "timid-agent": "sales/refunds agent_declined",
};

it("finds every planted fault, sorted by its repair", async () => {
  const { code, json } = await cli(["matrix", "run", "--json"], { cwd: await staging(ALL_FAULTS) });
  expect([code, json().summary]).toEqual([1, { pass: 31, fail: 3, inconclusive: 2 }]);
  expect(findings(json())).toEqual(Object.values(PLANTED));
  expect(JSON.stringify(json())).not.toMatch(/example\.test|eyJ/);
});

it.each(Object.entries(PLANTED))("finds %s alone", async (fault, finding) => {
  expect(findings(await runIn(await staging([fault])))).toEqual([finding]);
});

it("stands in all 36 cells once mended, as the demo shows", async () => {
  const cwd = folder();
  const { code, stdout } = await cli(["demo", "matrix", "--mended", "--report", "r.md"], { cwd });
  expect(code).toBe(0);
  expect(stdout).toContain("36 passed, 0 failed, 0 inconclusive");
  expect(stdout).toContain(
    "12 actors (4 distinct) × 9 resource families: 36 cells, 22 allowed and 14 not",
  );
  expect(stdout).not.toContain("warning");
});

it("narrows each token, flags the broad and the unbound one, and restores them", async () => {
  const cwd = await staging(["broad-token", "unbound-token"]);
  const token = () => readFileSync(join(cwd, ".staging/sales-agent.token"), "utf8");
  const before = token();
  const run = await runIn(cwd, { mode: "narrow" });
  expect(findings(run)).toEqual(["billing-agent audience_unbound", "sales-agent scope_inflation"]);
  expect(resultOf(run, "grant:sales-agent").evidence.excess).toEqual(["shipments:write"]);
  expect(resultOf(run, "grant:billing-agent").evidence.controls).toContainEqual({
    probe: "billing-refunds",
    scopes: ["orders:read:order/2051", "refunds:write:order/2051"],
  });
  expect(token()).toBe(before);
});

it("checks what it can, and leaves the rest open until it is signed", async () => {
  expect(outcomes(await runIn(await staging([]), { mode: "check" }))).toEqual({
    separate_credentials: "pass checked",
    same_policy: "inconclusive unverified",
    real_identities: "inconclusive unverified",
    representative_data: "inconclusive unverified",
    no_production_side_effects: "inconclusive unverified",
  });
});
