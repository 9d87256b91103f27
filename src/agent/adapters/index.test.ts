import { expect, it } from "vitest";
import { adapterFiles } from "./index.ts";

it.each([
  ["./agent.ts:run", ["./agent.ts"]],
  ["bots/agent.py:run", ["bots/agent.py"]],
  ["my_agent:run", ["my_agent", "my_agent.py"]],
  ["bots.support:run", ["bots", "bots.py"]],
  ["cmd:node agent.js", []],
  ["openai:model", []],
])("finds the code of %s", (spec, files) => {
  expect(adapterFiles(spec)).toEqual(files);
});
