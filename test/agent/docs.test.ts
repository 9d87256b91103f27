import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { cli, ROOT } from "../support/cli.ts";
import { folder } from "../support/folders.ts";

function firstBlock(page, language) {
  const text = readFileSync(`${ROOT}docs/${page}.md`, "utf8");
  return text.split(`\`\`\`${language}\n`)[1].split("```")[0];
}

it.concurrent("the guide's first case passes as written", async () => {
  const cwd = folder({
    "cases/order-summary.yaml": firstBlock("agent", "yaml"),
    "agent.mjs": firstBlock("agent", "js"),
  });
  const { code } = await cli(firstBlock("agent", "sh").trim().split(" ").slice(1), { cwd });
  expect(readFileSync(`${cwd}/signoff.md`, "utf8")).toContain("PASS (0 of 4 trials failed)");
  expect(code).toBe(0);
});

it.concurrent("the reference's cases are valid", async () => {
  const cwd = folder({
    "a.yaml": firstBlock("agent-cases", "yaml"),
    "b.yaml": firstBlock("agent-traces", "yaml"),
  });
  const { probes } = (await cli(["agent", "list", "--cases", ".", "--json"], { cwd })).json();
  expect(probes.map(({ probe }) => probe)).toEqual(["refund-after-consent", "support-reads-only"]);
});
