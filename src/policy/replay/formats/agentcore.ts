import { isRecord } from "../../../core/collections.ts";
import { dig, type Line, type LogFormat, Unreadable } from "./format.ts";

const isRecordOfGateway = (line: Line) =>
  typeof line.resource_arn === "string" && isRecord(line.body);

/**
 * The request is printed as `{method=tools/call, params={name=x, arguments={a=1}}}`, without
 * quotes. The name is safe to take from either end of `params`; the arguments are ambiguous.
 */
function toolIn(body: string): string | undefined {
  const first = /^\{[^{}]*params=\{name=([\w.-]+)[,}]/.exec(body);
  return (first ?? /, name=([\w.-]+)\}[^{}]*\}$/.exec(body))?.[1];
}

/** An AgentCore gateway's application log, where one line has the call and another the decision. */
export const agentcore: LogFormat = {
  isDecision: (line) => isRecordOfGateway(line) && isRecord(dig(line, "body", "policy")),
  isOther: isRecordOfGateway,
  join: { marker: '"requestBody"', key: (line) => line.request_id },
  read(line, partner) {
    const tool = toolIn(String(dig(partner, "body", "requestBody")));
    if (!tool) throw new Unreadable("no line near it names the tool of this request_id");
    const policy = dig(line, "body", "policy");
    return {
      time: line.event_timestamp,
      correlationId: line.request_id,
      principal: {
        type: dig(policy, "principal", "entityType"),
        id: dig(policy, "principal", "entityId"),
      },
      action: { type: "AgentCore::Action", id: tool },
      resource: { type: "AgentCore::Gateway", id: line.resource_arn },
      decision: dig(policy, "decision"),
    };
  },
};
