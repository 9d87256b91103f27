import { cp } from "node:fs/promises";
import { basename, join } from "node:path";
import type { DemoPart } from "./part.ts";
import { ALL_FAULTS } from "./support/faults.ts";
import { startSupportStack } from "./support/stack.ts";

const EXAMPLE = new URL("../../examples/support-matrix", import.meta.url);

export const demo: DemoPart = async ({ mended, directory, run }) => {
  const filter = (path: string) => !/^\.(staging|mustdeny)$/.test(basename(path));
  await cp(EXAMPLE, directory, { recursive: true, filter });
  const stack = await startSupportStack(directory, mended ? [] : ALL_FAULTS);
  try {
    return [await run({ kind: "matrix", config: join(directory, "mustdeny.yaml") })];
  } finally {
    await stack.stop();
  }
};
