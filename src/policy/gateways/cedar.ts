import { asLong, toRecord } from "./data.ts";
import type { Dropped, Gateway } from "./gateway.ts";

/** No gateway: the request as written, with any arguments and claims added to its context. */
export const cedar: Gateway = {
  types: { principal: "Agent", action: "Action", resource: "Tool" },
  errorDenies: false,

  convert(call) {
    const { principal, action, resource } = call;
    const dropped: Dropped[] = [];
    const context = new Map(call.context);
    for (const part of ["arguments", "claims"] as const) {
      const json = call[part];
      if (json) context.set(part, toRecord(json, [part], { number: asLong }, dropped));
    }
    return { request: { principal, action, resource, context }, dropped };
  },

  origin([variable, part, ...rest]) {
    const converted = variable === "context" && (part === "arguments" || part === "claims");
    return converted ? [part, ...rest] : undefined;
  },
};
