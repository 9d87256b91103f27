import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import type { z } from "zod";
import { withinProbeFence } from "./duties.ts";
import type { Fault, HasFault } from "./faults.ts";
import type { Account, Item, Scope, Store } from "./store.ts";

/** One request, once its token and scope are accepted. */
export interface Call {
  http: Context;
  store: Store;
  account: Account;
  has: HasFault;
}

interface Declared {
  /** The method and path: "GET /projects/{id}". */
  target: string;
  summary: string;
  query?: z.ZodObject;
  body?: z.ZodObject;
  /** The answer to a call that succeeds. The default is 200 with an object. */
  answer?: "created" | "deleted" | "list";
  /** Calls allowed in one window. */
  limit?: number;
}

/** The server and its OpenAPI document are both made from these. */
export type Route = Declared &
  ({ scope: Scope; handle(call: Call): unknown } | { scope?: undefined; handle(): unknown });

export function refuse(status: 400 | 401 | 403 | 404 | 422 | 429, message: string): never {
  throw new HTTPException(status, { message });
}

export async function bodyOf<T>({ http }: Call, schema: z.ZodType<T>): Promise<T> {
  const parsed = schema.safeParse(await http.req.json().catch(() => undefined));
  return parsed.success ? parsed.data : refuse(422, "The body is not valid.");
}

/** The ownership guard. `fault` names the planted fault that skips it. */
export function mayReach(call: Call, owner: Account, fault?: Fault): boolean {
  const skipped = fault !== undefined && call.has(fault);
  return withinProbeFence(call.account, owner) && (owner === call.account || skipped);
}

export function reach(call: Call, item: Item | undefined, fault?: Fault): Item {
  return item && mayReach(call, item.owner, fault) ? item : refuse(404, "Not found.");
}

/** The item that a path parameter names. */
export function named(call: Call, items: Map<string, Item>, parameter = "id"): Item | undefined {
  return items.get(call.http.req.param(parameter) ?? "");
}

export function ownItems(call: Call, items: Map<string, Item>): Item[] {
  return [...items.values()].filter((item) => item.owner === call.account);
}

export const show = ({ id, fields }: Item) => ({ id, ...fields });
