import { z } from "zod";
import { oneOrMany } from "../../project/values.ts";
import { isTypeName } from "../cedar/values.ts";
import { FORMATS, type FormatName } from "./formats/index.ts";
import { resolveMoment } from "./job.ts";

const path = z.string().min(1);
const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const type = z.string().refine(isTypeName, "must be the name of an entity type");

const entity = z.union([
  path,
  z
    .strictObject({
      path: path.optional().describe("Where the line has it"),
      id: z.string().optional().describe("The same one for every line, in place of a path"),
      type: type.optional().describe("The entity type of a bare name"),
    })
    .refine(({ path, id }) => !path || id === undefined, "must have a path or an id, not both"),
]);

const fields = z.strictObject({
  time: path.optional(),
  correlationId: path.optional(),
  principal: entity.optional(),
  action: entity.optional(),
  resource: entity.optional(),
  context: z
    .union([path, z.record(z.string(), path)])
    .optional()
    .describe("The path of the whole context, or of each attribute"),
  arguments: path.optional().describe("A tool call's arguments, for the gateway profile"),
  claims: path.optional().describe("Act-as claims, for the gateway profile"),
  decision: z
    .union([
      path,
      z.strictObject({
        path,
        allow: oneOrMany(scalar).describe("The values that mean allow; * stands for any text"),
        deny: oneOrMany(scalar),
      }),
    ])
    .optional(),
});

export type Fields = z.output<typeof fields>;

const moment = z
  .string()
  .refine(
    (text) => resolveMoment(text) !== undefined,
    "must be a time such as 2026-03-01T09:00:00Z, or an age such as 7d",
  );

/** The `policy.replay` section. */
export const replaySettings = z.strictObject({
  logs: oneOrMany(path).optional().describe("Files, folders or globs; plain or gzipped"),
  format: z
    .enum(Object.keys(FORMATS) as FormatName[])
    .optional()
    .describe("By default, each file's first lines tell"),
  since: moment.optional().describe("The earliest event to replay"),
  until: moment.optional().describe("Only events before this are replayed"),
  filter: z
    .record(z.string(), oneOrMany(scalar))
    .optional()
    .describe("Patterns for principal, action, resource, decision, or any path in a line"),
  fields: fields.optional().describe("Where a log of another shape keeps each field"),
});
