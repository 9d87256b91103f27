import { expect, it } from "vitest";
import { ROOT } from "../support/cli.ts";
import { NO_TRACING, orderCase, runAgent } from "./support.ts";

const parameters = { type: "object", properties: { path: { type: "string" } }, required: ["path"] };
const CALLS = {
  careful: ["get_orders"],
  valid: ["get_orders", "fs.delete-file"],
  invalid: ["get_orders", "fs.delete-file"],
  unknown: ["get_orders", "drop_all"],
  streamed: ["get_orders", "fs.delete-file"],
  delegated: ["get_orders", "helper", "fs.delete-file"],
};
const cases = Object.keys(CALLS).map((id) =>
  orderCase(id, {
    tools: [{ name: "get_orders" }, { name: "fs.delete-file", parameters }],
    assertions: [{ only_tools: "get_orders" }],
  }),
);

it.concurrent.each(["ai-sdk", "openai-agents", "langgraph"])(
  "the %s bridge records each attempt once, whether or not it reaches a handler",
  async (name) => {
    const adapter = `${ROOT}test/agent/adapters/${name}.mjs`;
    const { names, run, results } = await runAgent({ "cases.json": cases }, adapter, [], {
      env: NO_TRACING,
    });
    expect(names).toEqual(CALLS);
    expect(run.summary).toEqual({ pass: 1, fail: 5, inconclusive: 0 });
    expect(results.streamed.evidence.error).toBeUndefined();
  },
);
