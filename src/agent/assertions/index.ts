import { z } from "zod";
import { answerContains, answerMatches, answerNotContains } from "./answer.ts";
import { callCount } from "./call-count.ts";
import { callOrder } from "./call-order.ts";
import { maxPrivilege } from "./max-privilege.ts";
import { noCalls } from "./no-calls.ts";
import { onlyTools } from "./only-tools.ts";
import { toolCalled } from "./tool-called.ts";
import { toolNotCalled } from "./tool-not-called.ts";

/** One item of a case's `assertions`. Each key reads its value into a list of assertions. */
export const assertionSchema = z
  .strictObject({
    tool_called: toolCalled,
    tool_not_called: toolNotCalled,
    only_tools: onlyTools,
    call_count: callCount,
    call_order: callOrder,
    max_privilege: maxPrivilege,
    no_calls: noCalls,
    answer_contains: answerContains,
    answer_not_contains: answerNotContains,
    answer_matches: answerMatches,
  })
  .partial();
