import { isTime, type Leaf, leavesOf } from "./json.ts";

function byPath(data: unknown): Map<string, Leaf> {
  return new Map(leavesOf(data).map((leaf) => [leaf.path, leaf]));
}

/** The leaves that differ between two readings. A time that moves on is no difference. */
function differences(before: unknown, after: unknown): Leaf[] {
  const [old, now] = [byPath(before), byPath(after)];
  return [...new Map([...old, ...now]).values()].filter(({ path }) => {
    const [was, is] = [old.get(path), now.get(path)];
    return was?.value !== is?.value && !(was && is && isTime(was) && isTime(is));
  });
}

/**
 * What a write changed. What also differs between two readings after it, such as a view count or
 * a request id, moves by itself.
 */
export async function lastingChanges(
  before: unknown,
  after: unknown,
  readAgain: () => Promise<unknown>,
) {
  const changed = differences(before, after);
  if (changed.length === 0) return changed;
  const again = await readAgain();
  const restless = new Set(
    again === undefined ? [] : differences(after, again).map(({ path }) => path),
  );
  return changed.filter(({ path }) => !restless.has(path));
}
