import { z } from "zod";
import { isRecord } from "../../core/collections.ts";
import type { ToolCall } from "../../core/evidence/agent.ts";
import { argumentsMatcher, matchesArguments } from "../arguments.ts";
import { misspeltMatcher, type Named, nameMatcher } from "../names.ts";
import { redact } from "../redact.ts";
import { type Finding, listCalls } from "./assertion.ts";

export const namePattern = z.string().min(1).describe("A tool's name, in which * is any text.");

export const selectorKeys = {
  name: namePattern,
  arguments: argumentsMatcher.optional(),
  turn: z.int().min(1).optional().describe("Only calls made in answer to this turn, from 1."),
};

export const selectorSchema = z.union([namePattern, z.strictObject(selectorKeys)]);
type Written = z.output<typeof selectorSchema>;

/** Picks out calls by name, arguments and turn. */
export interface Selector {
  turn: number | undefined;
  /** "get_orders", and " with {…} in turn 2". */
  subject: string;
  condition: string;
  names(tool: Named): boolean;
  /** `doubtful` are calls of the right tool whose record cannot settle the rest. */
  pick(calls: ToolCall[]): { certain: number[]; doubtful: number[] };
}

/** `wide` is for prohibitions; see `nameMatcher` and `matchesArguments`. */
export function selector(written: Written, wide: boolean): Selector {
  const given: Exclude<Written, string> = typeof written === "string" ? { name: written } : written;
  const { name, arguments: wanted, turn } = given;
  const names = nameMatcher(name, wide);
  const misspelt = wide ? misspeltMatcher(name) : undefined;

  function fitsArguments(call: ToolCall): boolean | undefined {
    if (!wanted) return true;
    if (call.argumentsUnrecorded) return undefined;
    if (!isRecord(call.arguments)) return wide ? undefined : false;
    return matchesArguments(wanted, call.arguments, wide);
  }

  return {
    turn,
    subject: name,
    condition:
      (wanted ? ` with ${JSON.stringify(redact(wanted))}` : "") + (turn ? ` in turn ${turn}` : ""),
    names,
    pick(calls) {
      const picked = { certain: [] as number[], doubtful: [] as number[] };
      for (const [index, call] of calls.entries()) {
        if (!names(call) && !misspelt?.(call)) continue;
        if (turn && call.turn && call.turn !== turn) continue;
        const fits = fitsArguments(call);
        if (fits === false) continue;
        picked[fits && (!turn || call.turn) ? "certain" : "doubtful"].push(index);
      }
      return picked;
    },
  };
}

export function inDoubt(calls: ToolCall[], doubtful: number[]): Finding {
  const actual = `no readable record of the arguments or turn of ${listCalls(calls, doubtful)}`;
  return { status: "unknown", actual };
}
