import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { loadPolicy } from "@open-policy-agent/opa-wasm";
import { cedar, entities, rego, regoData } from "./workload.ts";

/** Whether the request on a line of the log is allowed. */
export type Peer = (line: string) => boolean;

/** Preparsed with all the rules, and given only the two entities that a request needs. */
export function cedarWasm(): Peer {
  setFlagsFromString("--no-turbo-inline-js-wasm-calls");
  const wasm = createRequire(import.meta.url)("@cedar-policy/cedar-wasm/nodejs");
  wasm.preparsePolicySet("bench", { staticPolicies: cedar });
  const byText = new Map(entities.map((one) => [`${one.uid.type}::"${one.uid.id}"`, one]));
  return (line) => {
    const event = JSON.parse(line);
    const needed = [byText.get(event.principal), byText.get(event.resource)];
    const { response } = wasm.statefulIsAuthorized({
      principal: needed[0]?.uid,
      action: { type: "Action", id: event.action.slice('Action::"'.length, -1) },
      resource: needed[1]?.uid,
      context: event.context,
      entities: needed,
      preparsedPolicySetId: "bench",
    });
    return response.decision === "allow";
  };
}

/** It holds the entities, and parses each line itself, inside the wasm. */
export async function opaWasm(root: string, entrypoint: "answer" | "verdict"): Promise<Peer> {
  const run = (program: string, ...args: string[]) =>
    execFileSync(program, args, { cwd: root, stdio: "pipe" });
  writeFileSync(join(root, "bench.rego"), rego);
  run("opa", "build", "-t", "wasm", "-e", `bench/${entrypoint}`, "bench.rego");
  run("tar", "xzf", "bundle.tar.gz");
  const policy = await loadPolicy(readFileSync(join(root, "policy.wasm")));
  policy.setData(regoData);
  const encoder = new TextEncoder();
  return (line) => policy.evaluate(encoder.encode(line).buffer)[0].result.allow;
}
