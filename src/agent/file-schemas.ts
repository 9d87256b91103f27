import { z } from "zod";
import { caseSchema } from "./cases/case.ts";

export { section } from "./config.ts";

export const files: Record<string, z.ZodType> = {
  "agent-case": z.union([caseSchema, z.array(caseSchema)]),
};
