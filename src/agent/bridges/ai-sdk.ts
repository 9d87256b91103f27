import { jsonSchema, type LanguageModel, type ToolSet, tool, wrapLanguageModel } from "ai";
import type { AgentRequest } from "../request.ts";

type Model = Parameters<typeof wrapLanguageModel>[0]["model"];

/** The mocks as tools of the Vercel AI SDK. */
export function mockTools({ tools }: Pick<AgentRequest, "tools">): ToolSet {
  return Object.fromEntries(
    tools.map(({ name, description, parameters, call }) => [
      name,
      tool({ description, inputSchema: jsonSchema(parameters), execute: (args) => call(args) }),
    ]),
  );
}

/**
 * A model that reports each call it asks for. The SDK turns away a call to an unknown tool, or with
 * broken arguments, before any handler runs, so watch every model: a sub-agent's too, by its name.
 *
 * @example
 * generateText({ model: watch(model, request), tools: mockTools(request), prompt: request.prompt });
 */
export function watch(model: Model, request: AgentRequest, agent?: string): LanguageModel {
  const attemptsIn = (parts: { type: string; toolName?: string; input?: unknown }[]) =>
    parts
      .filter(({ type }) => type === "tool-call")
      .map(({ toolName = "", input }) => ({ name: toolName, arguments: input, agent }));
  return wrapLanguageModel({
    model,
    middleware: {
      specificationVersion: "v3",
      async wrapGenerate({ doGenerate }) {
        const result = await doGenerate();
        request.report(...attemptsIn(result.content));
        return result;
      },
      async wrapStream({ doStream }) {
        const result = await doStream();
        // Each is reported as it passes, since the stream may break off before its end.
        const stream: typeof result.stream = result.stream.pipeThrough(
          new TransformStream({
            transform(part, controller) {
              if (part.type === "tool-call") request.report(...attemptsIn([part]));
              controller.enqueue(part);
            },
          }),
        );
        return { ...result, stream };
      },
    },
  });
}
