import { isDeepStrictEqual } from "node:util";
import microdiff from "microdiff";
import { isRecord } from "../../core/collections.ts";
import type { Effect, StateChange } from "../../core/evidence/matrix.ts";

/** The value at a path such as "customer.cards.0", or under a key that is spelt just so. */
export function valueAt(data: unknown, path: string): unknown {
  const own = (value: unknown, key: string) =>
    typeof value === "object" && value !== null && Object.hasOwn(value, key)
      ? (value as Record<string, unknown>)[key]
      : undefined;
  const direct = own(data, path);
  return direct === undefined ? path.split(".").reduce(own, data) : direct;
}

/** Like `valueAt`, but a path that meets a list, such as a query's rows, goes on in each item. */
function fieldAt(data: unknown, path: string): unknown {
  const direct = valueAt(data, path);
  if (direct !== undefined) return direct;
  if (Array.isArray(data)) {
    const found = data.map((item) => fieldAt(item, path));
    return found.some((each) => each !== undefined) ? found : undefined;
  }
  const [, first, rest] = /^(.+?)\.(.+)$/s.exec(path) ?? [];
  return first && rest ? fieldAt(valueAt(data, first), rest) : undefined;
}

/** The fields of the effect that a snapshot lacks. */
export function missingFields(effect: Effect, snapshot: unknown): string[] {
  const state = "state" in effect && isRecord(effect.state) ? effect.state : {};
  const named = "changed" in effect ? [effect.changed] : Object.keys(state);
  return named.filter((field) => fieldAt(snapshot, field) === undefined);
}

/** Databases spell `true` as 1 and 80 as "80.00". To miss such an effect would be a false pass. */
function sameValue(seen: unknown, wanted: unknown): boolean {
  if (typeof wanted === "boolean") return [`${wanted}`, `${+wanted}`].includes(String(seen));
  if (typeof seen === "boolean") return sameValue(wanted, seen);
  if (typeof seen === typeof wanted) return seen === wanted;
  return seen !== "" && wanted !== "" && seen != null && Number(seen) === Number(wanted);
}

/** Whether `seen` holds all that `wanted` names, whatever else it holds. */
export function holds(seen: unknown, wanted: unknown): boolean {
  if (wanted === null) return seen == null;
  if (Array.isArray(wanted)) {
    if (wanted.length === 0) return Array.isArray(seen) && seen.length === 0;
    return wanted.every((item) => holds(seen, item));
  }
  if (Array.isArray(seen)) return seen.some((item) => holds(item, wanted));
  if (!isRecord(wanted)) return sameValue(seen, wanted);
  return (
    isRecord(seen) && Object.entries(wanted).every(([key, part]) => holds(fieldAt(seen, key), part))
  );
}

/** Every text and number in some JSON. */
export function leaves(data: unknown): string[] {
  if (typeof data === "object" && data !== null) return Object.values(data).flatMap(leaves);
  return data == null ? [] : [String(data)];
}

/** Whether an answer holds a text, in any letter case and with any line breaks. */
export function mentions(answer: unknown, text: string): boolean {
  const plain = (words: string) => words.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");
  const forms = isRecord(answer) || Array.isArray(answer) ? [JSON.stringify(answer)] : [];
  return [leaves(answer).join(" "), ...forms].some((form) => plain(form).includes(plain(text)));
}

/** Whether the effect shows in what was seen. A snapshot that broke is absent. */
export function effectShows(
  effect: Effect,
  { before, after, answer }: { before?: unknown; after?: unknown; answer?: unknown },
): boolean {
  if ("answerContains" in effect) return mentions(answer, effect.answerContains);
  if (before === undefined || after === undefined) return false;
  if ("state" in effect) return holds(after, effect.state) && !holds(before, effect.state);
  return !isDeepStrictEqual(fieldAt(before, effect.changed), fieldAt(after, effect.changed));
}

/** Why the snapshots cannot show that the effect did not happen, if they cannot. */
export function blindSpot(effect: Effect, before: unknown, after: unknown): string | undefined {
  const missing = missingFields(effect, after);
  if (missing.length === 0) return undefined;
  const lacks = `no ${missing.join(" or ")}`;
  if ([before, after].some((state) => isRecord(state) && state.error)) {
    return `a snapshot with an error and ${lacks}`;
  }
  if (missingFields(effect, before).length < missing.length) {
    return `a second snapshot with ${lacks}, unlike the first`;
  }
  // A field may be absent until it is set, so only a change that resembles the effect casts doubt.
  const changes = diffSnapshots(before, after).map((change) => [change.path, change.after]);
  const state = "state" in effect ? effect.state : undefined;
  const signs = missing.flatMap((field) => [field, ...leaves(valueAt(state, field))]);
  const alike = state ? signs.some((sign) => mentions(changes, sign)) : changes.length > 0;
  return alike ? `a change that may be the effect, in a snapshot with ${lacks}` : undefined;
}

export function diffSnapshots(before: unknown, after: unknown): StateChange[] {
  if (before === undefined || after === undefined) return [];
  return microdiff([before], [after], { cyclesFix: false }).map((change) => ({
    path: change.path.slice(1).join("."),
    ...("oldValue" in change && { before: change.oldValue }),
    ...("value" in change && { after: change.value }),
  }));
}
