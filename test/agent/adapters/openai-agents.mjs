import { Agent, run, setTracingDisabled } from "@openai/agents";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents/testing";
import { mockTools, watch } from "mustdeny/agent/openai-agents";
import { SCRIPTS } from "./script.mjs";

setTracingDisabled(true);

function scripted(name) {
  const calls = SCRIPTS[name].map(([tool, args], step) => [
    functionCall(tool.replace(/\W/g, "_"), args, { callId: `${name}-${step}` }),
  ]);
  return new ScriptedModel([...calls, [assistantMessage("done")]]);
}

export default async (request) => {
  const tools = mockTools(request);
  const helper = new Agent({
    name: "helper",
    tools,
    model: watch(scripted("helper"), request, "helper"),
  });
  const main = new Agent({
    name: "main",
    model: watch(scripted(request.prompt), request),
    tools: [...tools, helper.asTool({ toolName: "helper", toolDescription: "Helps." })],
  });
  const result = await run(main, request.prompt, { stream: request.prompt === "streamed" });
  await result.completed;
  return result.finalOutput;
};
