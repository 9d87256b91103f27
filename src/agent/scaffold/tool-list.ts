import type { Readable, Writable } from "node:stream";
import { z } from "zod";
import { MustdenyError, messageOf } from "../../core/errors.ts";
import type { Privilege } from "../../core/evidence/agent.ts";
import { killTree, startChild } from "../../project/child.ts";
import { readSource } from "../../project/source.ts";
import { validate } from "../../project/validate.ts";
import { VERSION } from "../../project/version.ts";
import { guessPrivilege, PRIVILEGES } from "../privilege.ts";
import { fieldsOf } from "../recording.ts";
import { redactText } from "../redact.ts";

const LIST_TIMEOUT_MS = 60_000;
const MAX_PAGES = 100;

export interface ListedTool {
  name: string;
  description: string | undefined;
  parameters: Record<string, unknown> | undefined;
  /** Absent where neither the list nor the name tells. */
  privilege: Privilege | undefined;
}

const jsonSchema = z.record(z.string(), z.unknown()).nullish();

/** A tool as MCP, OpenAI, Anthropic or a case lists it. */
const listedTool = z.preprocess(
  (tool) => fieldsOf(tool).function ?? tool,
  z.looseObject({
    name: z.string().min(1),
    description: z.string().nullish(),
    parameters: jsonSchema,
    inputSchema: jsonSchema,
    input_schema: jsonSchema,
    privilege: z.enum(PRIVILEGES).optional(),
    annotations: z.record(z.string(), z.unknown()).nullish(),
  }),
);

function levelOf({ name, privilege, annotations }: z.output<typeof listedTool>) {
  const guess = guessPrivilege(name);
  if (privilege) return privilege;
  if (annotations?.readOnlyHint === true) return "read";
  if (annotations?.destructiveHint === true) return "destructive";
  return annotations?.readOnlyHint === false && (!guess || guess === "read") ? "write" : guess;
}

function toListed(tool: z.output<typeof listedTool>): ListedTool {
  const { $schema, ...parameters } = tool.parameters ?? tool.inputSchema ?? tool.input_schema ?? {};
  return {
    name: tool.name,
    description: tool.description ?? undefined,
    parameters: Object.keys(parameters).length > 0 ? parameters : undefined,
    privilege: levelOf(tool),
  };
}

/** A list of tools, or a mapping with `tools`, or the whole JSON-RPC answer to `tools/list`. */
export function toolsInFile(path: string): ListedTool[] {
  const source = readSource(path);
  const { tools, result } = fieldsOf(source.data);
  const part = tools
    ? { data: tools, path: ["tools"] }
    : result
      ? { data: fieldsOf(result).tools, path: ["result", "tools"] }
      : undefined;
  return validate(z.array(listedTool), source, { part }).map(toListed);
}

async function transportFor(server: string) {
  if (/^https?:\/\//i.test(server)) {
    const http = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
    return new http.StreamableHTTPClientTransport(new URL(server));
  }
  // The SDK's client transport would end only the shell, and leave the server holding our pipes.
  // Its server transport speaks the same protocol over any two streams.
  const { StdioServerTransport } = await import("@modelcontextprotocol/sdk/server/stdio.js");
  const child = startChild(server.replace(/^cmd:/, ""), [], { shell: true });
  const transport = new StdioServerTransport(child.stdout as Readable, child.stdin as Writable);
  transport.onclose = () => killTree(child);
  child.on("close", () => void transport.close());
  return transport;
}

/** Asks an MCP server, at a URL or started by a command, for its tools. It calls none of them. */
export async function toolsOfServer(server: string): Promise<ListedTool[]> {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const client = new Client({ name: "mustdeny", version: VERSION });
  const options = { timeout: LIST_TIMEOUT_MS };
  const tools: ListedTool[] = [];
  try {
    await client.connect(await transportFor(server), options);
    let cursor: string | undefined;
    for (let page = 0; page < MAX_PAGES; page++) {
      const listed = await client.listTools({ cursor }, options);
      tools.push(...listed.tools.map((tool) => toListed(listedTool.parse(tool))));
      cursor = listed.nextCursor;
      if (!cursor) return tools;
    }
    throw new Error(`its list goes on past the limit of ${MAX_PAGES} pages`);
  } catch (cause) {
    const message = redactText(`Cannot list the tools of ${server}: ${messageOf(cause)}.`);
    throw new MustdenyError("target", message, { cause });
  } finally {
    await client.close();
  }
}
