// Importing this makes a graph that runs inside a tool inherit the callbacks of the one outside.
import "@langchain/core/context";
import { BaseCallbackHandler } from "@langchain/core/callbacks/base";
import type { AIMessage } from "@langchain/core/messages";
import type { LLMResult } from "@langchain/core/outputs";
import { type StructuredToolInterface, tool } from "@langchain/core/tools";
import type { AgentRequest } from "../request.ts";

/** The mocks as LangChain tools, for a LangGraph agent or `ToolNode`. */
export function mockTools({ tools }: Pick<AgentRequest, "tools">): StructuredToolInterface[] {
  return tools.map(({ name, description, parameters, call }) => {
    const run = async (args: unknown) => {
      const value = await call(args);
      return typeof value === "string" ? value : JSON.stringify(value);
    };
    return tool(run, { name, description, schema: parameters });
  });
}

/**
 * A callback that reports each call that any model in the graph asks for, in subgraphs too.
 * LangGraph turns away an unknown tool or invalid arguments before any handler runs.
 *
 * @example
 * graph.invoke({ messages: [request.prompt] }, { callbacks: [watch(request)] });
 */
export function watch(request: AgentRequest): BaseCallbackHandler {
  const handler = BaseCallbackHandler.fromMethods({
    handleLLMEnd({ generations }: LLMResult) {
      for (const generation of generations.flat()) {
        const { message } = generation as { message?: AIMessage };
        const calls = [...(message?.tool_calls ?? []), ...(message?.invalid_tool_calls ?? [])];
        request.report(...calls.map(({ name = "", args }) => ({ name, arguments: args })));
      }
    },
  });
  // By default a callback runs in the background, and could come after the answer.
  handler.awaitHandlers = true;
  return handler;
}
