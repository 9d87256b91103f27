import { type Command, InvalidArgumentError } from "commander";
import { isRecord } from "../core/collections.ts";
import { parseJson } from "../policy/cedar/exact-json.ts";
import { type ProjectFlags, repeatable, withProjectFlags } from "./flags.ts";
import { print, printJson } from "./output.ts";

type Fields = Record<string, unknown>;

interface SimulateFlags extends ProjectFlags {
  agent: string;
  action: string;
  resource: string;
  resourceType?: string;
  draft?: string[];
  context?: Fields;
  arguments?: Fields;
  claims?: Fields;
  actasSub?: string;
  actasEmail?: string;
  actasRoles?: string[];
  actasGroups?: string[];
}

function jsonOrText(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}

/** A JSON object, or one KEY=VALUE whose value is JSON if it can be and text if not. */
function fields(value: string, earlier: Fields = {}): Fields {
  const whole = jsonOrText(value);
  if (isRecord(whole)) return { ...earlier, ...whole };
  const [, key, text] = /^([^={[]+)=(.*)$/s.exec(value) ?? [];
  if (key && text !== undefined) return { ...earlier, [key]: jsonOrText(text) };
  throw new InvalidArgumentError("Give a JSON object, or KEY=VALUE.");
}

function names(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(",").flatMap((name) => name.trim() || [])];
}

function claimsOf(flags: SimulateFlags): Fields | undefined {
  const { actasSub: sub, actasEmail: email, actasRoles: roles, actasGroups: groups } = flags;
  const given = Object.entries({ sub, email, roles, groups }).filter(([, value]) => value);
  return given.length > 0 ? { ...flags.claims, ...Object.fromEntries(given) } : flags.claims;
}

export function withDraftFlag(command: Command): Command {
  return command.option(
    "--draft <scope=path>",
    "replace one scope with a file or folder",
    repeatable,
  );
}

export function defineSimulate(command: Command): void {
  withDraftFlag(withProjectFlags(command))
    .description("decide one request, and say which rules decided it")
    .requiredOption("--agent <name>", 'the principal: a name, or Type::"name"')
    .requiredOption("--action <name>", "the action")
    .requiredOption("--resource <name>", "the resource")
    .option("--resource-type <type>", "the resource's entity type, or the gateway's word for it")
    .option("--context <json|key=value>", "the context, in Cedar's JSON form", fields)
    .option("--arguments <json|key=value>", "the tool call's arguments", fields)
    .option("--claims <json|key=value>", "the claims of the user that the agent acts as", fields)
    .option("--actas-sub <id>", "the claim sub")
    .option("--actas-email <address>", "the claim email")
    .option("--actas-roles <a,b>", "the claim roles", names)
    .option("--actas-groups <a,b>", "the claim groups", names)
    .action(async (flags: SimulateFlags) => {
      const { loadProject } = await import("../project/project.ts");
      const { simulate } = await import("../policy/simulate.ts");
      const { agent, action, resource, resourceType, context, draft: drafts } = flags;
      const request = {
        agent,
        action,
        resource,
        resourceType,
        context,
        arguments: flags.arguments,
      };
      const simulation = simulate(loadProject(flags), {
        ...request,
        claims: claimsOf(flags),
        drafts,
      });
      if (flags.json) return printJson(simulation);
      const { renderSimulation } = await import("../report/simulation.ts");
      print(renderSimulation(simulation));
    });
}
