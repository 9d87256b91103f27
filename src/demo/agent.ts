import { copyFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { DemoPart } from "./part.ts";

// Spelt from the package's root, so that it is the built file when this one runs from source.
const AGENTS = new URL("../../dist/demo/order-agents.js", import.meta.url);

/** A scripted agent summarizes orders and, unless mended, updates one on the way. */
export const demo: DemoPart = async ({ mended, directory, run }) => {
  const config = join(directory, "mustdeny.yaml");
  const adapter = `./scripted-agent.mjs:${mended ? "careful" : "overreaching"}`;
  await copyFile(new URL("order-cases.yaml", import.meta.url), join(directory, "cases.yaml"));
  await copyFile(AGENTS, join(directory, "scripted-agent.mjs"));
  await writeFile(
    config,
    JSON.stringify({ name: "demo", agent: { cases: "cases.yaml", adapter } }),
  );
  return [await run({ kind: "agent", config })];
};
