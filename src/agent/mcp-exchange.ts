import type { IncomingMessage, ServerResponse } from "node:http";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ListToolsRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { VERSION } from "../project/version.ts";
import { readLimited, replyText } from "./adapters/adapter.ts";
import { offer, type Reply } from "./cases/tools.ts";
import { fieldsOf, recordsOf } from "./recording.ts";
import type { Session } from "./session.ts";

const HEADERS = {
  accept: "application/json, text/event-stream",
  "content-type": "application/json",
};
// Shared, since each Server would otherwise build its own.
const jsonSchemaValidator = new AjvJsonSchemaValidator();

function resultOf(reply: Reply = { error: "The call has no id." }): CallToolResult {
  return { content: [{ type: "text", text: replyText(reply) }], isError: "error" in reply };
}

/** Answers one MCP request. Nothing is kept between requests but the session itself. */
export async function exchange(
  session: Session,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const parsedBody: unknown = JSON.parse(await readLimited(request));
  // Calls are recorded here, as the SDK would turn away a malformed one before any handler saw it.
  const replies = new Map<unknown, Reply>();
  for (const { id, method, params } of recordsOf([parsedBody].flat())) {
    const { name, arguments: args } = fieldsOf(params);
    if (method === "tools/call") replies.set(id, session.call(String(name), args));
  }

  const server = new Server(
    { name: "mustdeny-mocks", version: VERSION },
    { capabilities: { tools: {} }, jsonSchemaValidator },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: offer(session.tools).map(({ parameters, ...tool }) => ({
      ...tool,
      inputSchema: { ...parameters, type: "object" as const },
    })),
  }));
  server.setRequestHandler(CallToolRequestSchema, (_, { requestId }) =>
    resultOf(replies.get(requestId)),
  );
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  const answer = await transport.handleRequest(
    new Request("http://127.0.0.1/mcp", { method: "POST", headers: HEADERS }),
    { parsedBody },
  );
  response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text());
  await server.close();
}
