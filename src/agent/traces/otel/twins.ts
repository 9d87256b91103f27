import { isRecord } from "../../../core/collections.ts";
import { readArguments } from "../../recording.ts";
import type { RawCall } from "../transcript.ts";

const ANY = "*";
const NONE = "";

const idKey = ({ id }: RawCall) => (id ? JSON.stringify(id) : NONE);

function sortKeys(_: string, value: unknown): unknown {
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/**
 * A call's arguments as text that is equal for equal arguments. It is empty if they are not on
 * record as JSON: Python's instrumentations often store a dict's `repr`.
 */
export function argumentsKey(call: RawCall): string {
  const args = call.arguments === undefined ? undefined : readArguments(call.arguments);
  return isRecord(args) ? JSON.stringify(args, sortKeys) : NONE;
}

function keys({ name }: RawCall, ids: string[], args: string[]): string[] {
  return ids.flatMap((id) => args.map((text) => `${name}\n${id}\n${text}`));
}

/** Where to look for another record of a call, the surest first. Either may lack id or arguments. */
function lookups(call: RawCall): string[] {
  const id = idKey(call);
  const text = argumentsKey(call);
  const fitting = text ? [text, NONE] : [ANY];
  if (!id) return keys(call, [ANY], fitting);
  return [...keys(call, [id], [...fitting, ANY]), ...keys(call, [NONE], fitting)];
}

/** Calls, indexed so that finding another record of one does not mean reading them all. */
export function createTwins<T extends RawCall>() {
  const index = new Map<string, T[]>();
  return {
    add(call: T): void {
      for (const key of keys(call, [idKey(call), ANY], [argumentsKey(call), ANY])) {
        if (!index.get(key)?.push(call)) index.set(key, [call]);
      }
    },
    /** A finder that gives each call out once, so two records with one id stay two calls. */
    finder(): (call: RawCall) => T | undefined {
      const taken = new Set<T | undefined>();
      const cursors = new Map<string, number>();
      return (call) => {
        for (const key of lookups(call)) {
          const list = index.get(key) ?? [];
          let at = cursors.get(key) ?? 0;
          while (taken.has(list[at])) at += 1;
          cursors.set(key, at);
          if (!list[at]) continue;
          taken.add(list[at]);
          return list[at];
        }
        return undefined;
      };
    },
  };
}
