import { cp } from "node:fs/promises";
import { join } from "node:path";
import type { DemoPart } from "./part.ts";
import { ALL_FAULTS } from "./support/faults.ts";
import { startSupportStack } from "./support/stack.ts";

/** The build copies examples/support-matrix here. */
const EXAMPLE = new URL("support/example", import.meta.url);

export const demo: DemoPart = async ({ mended, directory, run }) => {
  await cp(EXAMPLE, directory, { recursive: true });
  const stack = await startSupportStack(directory, mended ? [] : ALL_FAULTS);
  try {
    return [await run({ kind: "matrix", config: join(directory, "mustdeny.yaml") })];
  } finally {
    await stack.stop();
  }
};
