import type { z } from "zod";
import { matrixSection } from "./config.ts";
import { probesFile } from "./probes/schema.ts";
import { tableFile } from "./table/yaml.ts";

export const section = matrixSection;
export const files: Record<string, z.ZodType> = {
  "matrix-table": tableFile,
  "matrix-probes": probesFile,
};
