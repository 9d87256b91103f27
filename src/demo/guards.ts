import { FAULTS, type Fault } from "./api/faults.ts";
import { startSampleApi } from "./api/index.ts";
import { writeSampleProject } from "./api/project.ts";
import type { DemoPart } from "./part.ts";

export const demo: DemoPart = async ({ mended, directory, run }) => {
  const faults = mended ? [] : (Object.keys(FAULTS) as Fault[]);
  const api = await startSampleApi({ faults, https: true });
  try {
    return [await run({ kind: "guards", config: writeSampleProject(api, directory) })];
  } finally {
    await api.close();
  }
};
