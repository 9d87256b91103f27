import { toJson } from "../cedar/json.ts";
import type { Event } from "./events.ts";
import type { Example, Place } from "./tally.ts";

const MAX_DETAIL_CHARACTERS = 4096;
const MAX_ID_CHARACTERS = 200;

function detailOf({ context, logged }: Event): Pick<Example, "context" | "abridged"> {
  const detail = { context: toJson(context), arguments: logged.arguments, claims: logged.claims };
  const printable = (_: string, value: unknown) => (typeof value === "bigint" ? `${value}` : value);
  try {
    const text = JSON.stringify(detail, printable);
    if (text.length <= MAX_DETAIL_CHARACTERS) return JSON.parse(text);
  } catch {
    // Arguments nested too deeply to print are too large to keep.
  }
  return { context: {}, abridged: true };
}

export function exampleOf(event: Event, place: Place): Example {
  const { request, time, decision } = event;
  const id = event.logged.correlationId;
  const hasId = typeof id === "string" || typeof id === "number";
  return {
    ...place,
    ...(!Number.isNaN(time) && { time: new Date(time).toJSON() }),
    // A copy, since a slice keeps all of the text that it was cut from.
    ...(hasId && { correlationId: structuredClone(String(id).slice(0, MAX_ID_CHARACTERS)) }),
    principal: request.principal.text,
    action: request.action.text,
    resource: request.resource.text,
    ...detailOf(event),
    ...(decision && { logged: decision }),
  };
}
