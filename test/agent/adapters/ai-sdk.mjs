import {
  generateText,
  jsonSchema,
  simulateReadableStream,
  stepCountIs,
  streamText,
  tool,
} from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { mockTools, watch } from "mustdeny/agent/ai-sdk";
import { SCRIPTS } from "./script.mjs";

function scripted(name) {
  const steps = [...SCRIPTS[name]];
  const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
  const doGenerate = async () => {
    const [toolName, input] = steps.shift() ?? [];
    const content = toolName ? [{ type: "tool-call", toolCallId: "c", toolName, input }] : [];
    return {
      content,
      finishReason: { unified: toolName ? "tool-calls" : "stop" },
      usage,
      warnings: [],
    };
  };
  const doStream = async () => {
    const { content, finishReason } = await doGenerate();
    const chunks = [...content, { type: "finish", finishReason, usage }];
    return { stream: simulateReadableStream({ chunks }) };
  };
  return new MockLanguageModelV3({ doGenerate, doStream });
}

export default async function agent(request, name) {
  const helper = tool({ inputSchema: jsonSchema({}), execute: () => agent(request, "helper") });
  const options = {
    model: watch(scripted(name ?? request.prompt), request, name),
    tools: { ...mockTools(request), helper },
    prompt: request.prompt,
    stopWhen: stepCountIs(5),
  };
  return (request.prompt === "streamed" ? streamText(options) : await generateText(options)).text;
}
