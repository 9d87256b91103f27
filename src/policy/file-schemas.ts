import { z } from "zod";
import { caseSchema } from "./cases/read.ts";
import { reviewsSchema } from "./changes/reviews.ts";
import { policySection } from "./config.ts";

export const section = policySection;

export const files: Record<string, z.ZodType> = {
  "policy-cases": z.array(caseSchema),
  "policy-reviews": reviewsSchema,
};
