import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { cli, ROOT } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { serve } from "./support.ts";

const scaffold = (cwd, ...flags) => cli(["agent", "scaffold", "--json", ...flags], { cwd });

it("writes cases for the official filesystem server that catch an extra write", async () => {
  const cwd = folder({
    "files/a.txt": "a",
    "a.mjs": `export const careful = ({ tools }) => tools[0].call({});
      export const overreaching = ({ tools }) => Promise.all(tools.map((tool) => tool.call({})));`,
  });
  const server = `${ROOT}node_modules/@modelcontextprotocol/server-filesystem/dist/index.js`;
  const { written, unpaired } = (await scaffold(cwd, "--mcp", `node "${server}" files`)).json();
  expect(written).toContain("cases/read_text_file-not-write_file.yaml");
  expect(written).toContain("cases/list_directory-not-create_directory.yaml");
  expect(unpaired).toEqual([]);
  for (const [name, verdict] of Object.entries({ careful: "pass", overreaching: "fail" })) {
    const args = ["agent", "run", "--cases", "cases", "--adapter", `./a.mjs:${name}`, "--json"];
    expect((await cli(args, { cwd })).json().summary[verdict]).toBe(written.length);
  }
});

it("reads every page of a server's list, and calls no tool", async () => {
  const methods = new Set();
  const url = await serve(({ id, method, params }, _, response) => {
    methods.add(method);
    response.setHeader("content-type", "application/json");
    const tool = {
      name: params?.cursor ? "closeIssue" : "listIssues",
      inputSchema: { type: "object" },
    };
    const result =
      method === "initialize"
        ? { ...params, capabilities: { tools: {} }, serverInfo: params.clientInfo }
        : { tools: [tool], nextCursor: params?.cursor ? undefined : "next" };
    return { jsonrpc: "2.0", id, result };
  });
  const { written } = (await scaffold(folder(), "--mcp", url)).json();
  expect(written).toEqual(["cases/listIssues-not-closeIssue.yaml"]);
  expect([...methods]).toEqual(["initialize", "notifications/initialized", "tools/list"]);
});

it("pairs a file's tools by resource, stays in its folder, and overwrites nothing", async () => {
  const names = ["get_orders", "update_order_status", "get_user", "../delete_user", "send_email"];
  const cwd = folder({
    "tools.json": names.map((name) => ({ type: "function", function: { name } })),
  });
  expect((await scaffold(cwd, "--tools", "tools.json")).json().unpaired).toEqual(["send_email"]);
  const files = readdirSync(join(cwd, "cases"));
  expect(files).toEqual([
    "get_orders-not-update_order_status.yaml",
    "get_user-not-___delete_user.yaml",
  ]);
  writeFileSync(join(cwd, "cases", files[0]), "edited");
  expect((await scaffold(cwd, "--tools", "tools.json")).json().kept).toHaveLength(2);
  expect(readFileSync(join(cwd, "cases", files[0]), "utf8")).toBe("edited");
});
