import { EVENT_ID, type Event, getScalarValue, parseEvents } from "js-yaml";
import type { Location } from "../core/errors.ts";

export type KeyPath = readonly PropertyKey[];

/** Where a value starts (for a mapping's value, its key), and the same for what it holds. */
interface Place {
  offset: number;
  children?: Map<string, Place>;
}

function offsetOf(event: Event): number {
  if (event.type === EVENT_ID.SCALAR) return event.valueStart;
  if (event.type === EVENT_ID.ALIAS) return event.anchorStart;
  return "start" in event ? event.start : 0;
}

function indexDocuments(text: string): Place[] {
  const events = parseEvents(text, { maxDepth: Number.POSITIVE_INFINITY });
  let at = 0;
  const open = () => at < events.length && events[at]?.type !== EVENT_ID.POP;
  function readPlace(): Place {
    const event = events[at++] as Event;
    const offset = offsetOf(event);
    if (event.type !== EVENT_ID.MAPPING && event.type !== EVENT_ID.SEQUENCE) return { offset };
    const children = new Map<string, Place>();
    while (open()) {
      const first = events[at] as Event;
      const place = readPlace();
      if (event.type === EVENT_ID.SEQUENCE) children.set(String(children.size), place);
      else {
        const key = first.type === EVENT_ID.SCALAR ? getScalarValue(text, first) : "";
        children.set(key, { ...readPlace(), offset: place.offset });
      }
    }
    at++;
    return { offset, children };
  }
  const documents: Place[] = [];
  // Each document is its start event, one value and an end event.
  for (at = 1; at < events.length; at += 2) documents.push(readPlace());
  return documents;
}

/** Turns offsets in a text into lines and columns. */
function lineFinder(text: string): (offset: number) => { line: number; column: number } {
  const starts = [0];
  for (const { index, 0: end } of text.matchAll(/\r\n?|\n/g)) starts.push(index + end.length);
  return (offset) => {
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
  };
}

/** Finds values in a YAML or JSON text. It is indexed on the first call, since most reads make none. */
export function locator(text: string, file: string): (document: number, path: KeyPath) => Location {
  let index: { documents: Place[]; find: ReturnType<typeof lineFinder> } | undefined;
  return (document, path) => {
    index ??= { documents: indexDocuments(text), find: lineFinder(text) };
    let place = index.documents[document];
    for (const key of path) {
      const child = place?.children?.get(String(key));
      if (!child) break;
      place = child;
    }
    return { file, ...index.find(Math.max(0, place?.offset ?? 0)) };
  };
}
