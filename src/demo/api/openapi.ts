import { z } from "zod";
import type { Route } from "./route.ts";
import { routes } from "./routes/index.ts";

function jsonSchema(schema: z.ZodType) {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io: "input" });
  return rest;
}

const json = (schema: object) => ({ content: { "application/json": { schema } } });

function success({ answer, body, summary }: Route) {
  if (answer === "deleted") return { 204: { description: summary } };
  const created = answer === "created" && body?.extend({ id: z.string() });
  const item = created ? jsonSchema(created) : { type: "object" };
  const schema = answer === "list" ? { type: "array", items: item } : item;
  return { [created ? 201 : 200]: { description: summary, ...json(schema) } };
}

function operation(route: Route) {
  const inPath = [...route.target.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: { type: "string" },
  }));
  const query = jsonSchema(route.query ?? z.object());
  const inQuery = Object.entries(query.properties ?? {}).map(([name, schema]) => ({
    name,
    in: "query",
    required: query.required?.includes(name) ?? false,
    schema,
  }));
  return {
    summary: route.summary,
    security: route.scope ? [{ token: [route.scope] }] : [],
    parameters: [...inPath, ...inQuery],
    requestBody: route.body && { required: true, ...json(jsonSchema(route.body)) },
    responses: success(route),
  };
}

export function openApiDocument() {
  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes) {
    const [method = "", path = ""] = route.target.split(" ");
    paths[path] = { ...paths[path], [method.toLowerCase()]: operation(route) };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Sample projects API", version: "1" },
    servers: [{ url: "/" }],
    components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
    paths,
  };
}
