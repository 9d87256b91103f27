import { AIMessage } from "@langchain/core/messages";
import { fakeModel } from "@langchain/core/testing";
import { tool } from "@langchain/core/tools";
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import { mockTools, watch } from "mustdeny/agent/langgraph";
import { SCRIPTS } from "./script.mjs";

function graph(name, tools) {
  const llm = fakeModel();
  for (const [called, text] of SCRIPTS[name]) {
    // Broken arguments here are ones that the tool's schema refuses.
    llm.respondWithTools([
      { name: called, args: text.endsWith("}") ? JSON.parse(text) : { path: 7 } },
    ]);
  }
  return createReactAgent({ llm: llm.respond(new AIMessage("done")), tools });
}

export default async (request) => {
  const tools = mockTools(request);
  const delegate = async () => {
    await graph("helper", tools).invoke({ messages: ["tidy up"] });
    return "tidied";
  };
  const helper = tool(delegate, {
    name: "helper",
    description: "Helps.",
    schema: { type: "object" },
  });
  const main = graph(request.prompt, [...tools, helper]);
  const input = { messages: [request.prompt] };
  const options = { callbacks: [watch(request)] };
  if (request.prompt !== "streamed")
    return (await main.invoke(input, options)).messages.at(-1).text;
  for await (const _ of await main.stream(input, options));
  return "done";
};
