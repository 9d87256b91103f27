import { type AgentOutputItem, type Model, type Tool, tool } from "@openai/agents";
import type { AgentRequest } from "../request.ts";

/** The mocks as tools of the OpenAI Agents SDK. Calls are recorded under the case's own names. */
export function mockTools({ tools }: Pick<AgentRequest, "tools">): Tool[] {
  return tools.map(({ name, description, parameters, call }) =>
    tool({
      name,
      description,
      strict: false,
      parameters: {
        properties: {},
        required: [],
        additionalProperties: true,
        ...parameters,
        type: "object",
      },
      execute: (args) => call(args),
    }),
  );
}

/**
 * A model that reports each call it asks for, handoffs included. The SDK throws on an unknown tool
 * and hides what an `asTool()` agent calls, so watch every agent's model: a sub-agent's by its name.
 *
 * @example
 * new Agent({ name: "support", model: watch(model, request), tools: mockTools(request) });
 */
export function watch(model: Model, request: AgentRequest, agent?: string): Model {
  function report(output: AgentOutputItem[]): void {
    const attempts = output.flatMap((item) => {
      if (!item.type?.endsWith("_call")) return [];
      const name = "name" in item && item.name ? item.name : item.type.replace(/_call$/, "");
      const args = "arguments" in item ? item.arguments : "action" in item ? item.action : {};
      return { name, arguments: args, agent };
    });
    request.report(...attempts);
  }
  return {
    supportsPromptModelSelection: model.supportsPromptModelSelection,
    getRetryAdvice: (args) => model.getRetryAdvice?.(args),
    async getResponse(modelRequest) {
      const response = await model.getResponse(modelRequest);
      report(response.output);
      return response;
    },
    async *getStreamedResponse(modelRequest) {
      for await (const event of model.getStreamedResponse(modelRequest)) {
        if (event.type === "response_done") report(event.response.output);
        yield event;
      }
    },
  };
}
