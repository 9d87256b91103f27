import type {
  ChangeGroup,
  DriftGroup,
  DroppedGroup,
  Place,
  RequestClass,
  UnknownGroup,
  UnreadableGroup,
} from "./tally.ts";

const MAX_GROUPS = 1000;

export function comparePlaces(a: Place, b: Place): number {
  return a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1;
}

/** How one of a tally's lists is grouped. `K` is what tells its groups apart. */
export interface Grouping<K> {
  /** How many places a group keeps. */
  keeps: number;
  /** Each makes the groups wider than the one before. */
  widenings: ((key: K) => K)[];
}

export interface Bucket<K, P> {
  key: K;
  count: number;
  places: P[];
}

/**
 * Counts by key in bounded memory: past the limit, all keys are widened. Since that depends only
 * on which keys occur, the result is the same however a log is split and merged.
 */
export class Groups<K extends object, P extends Place> {
  widened = 0;
  private buckets = new Map<string, Bucket<K, P>>();
  private readonly grouping: Grouping<K>;

  constructor(grouping: Grouping<K>) {
    this.grouping = grouping;
  }

  private bucketOf(narrow: K): Bucket<K, P> {
    let key = narrow;
    for (let step = 0; step < this.widened; step++)
      key = this.grouping.widenings[step]?.(key) ?? key;
    const text = JSON.stringify(key);
    const bucket = this.buckets.get(text) ?? { key, count: 0, places: [] };
    if (bucket.count === 0) this.buckets.set(text, bucket);
    return bucket;
  }

  private bound(): void {
    if (this.buckets.size > MAX_GROUPS) this.widenTo(this.widened + 1);
  }

  widenTo(steps: number): void {
    if (steps <= this.widened || steps > this.grouping.widenings.length) return;
    const narrow = this.buckets;
    this.buckets = new Map();
    this.widened = steps;
    for (const bucket of narrow.values()) this.merge(bucket);
  }

  /** Counts one event. They come in the order of the log, so the first places are the earliest. */
  add(key: K, place: () => P): void {
    const bucket = this.bucketOf(key);
    bucket.count++;
    if (bucket.places.length < this.grouping.keeps) bucket.places.push(place());
    this.bound();
  }

  merge({ key, count, places }: Bucket<K, P>): void {
    const bucket = this.bucketOf(key);
    bucket.count += count;
    bucket.places = [...bucket.places, ...places].sort(comparePlaces).slice(0, this.grouping.keeps);
    this.bound();
  }

  /** The largest first. */
  list(): Bucket<K, P>[] {
    return [...this.buckets]
      .sort(([a, one], [b, other]) => other.count - one.count || (a < b ? -1 : 1))
      .map(([, bucket]) => bucket);
  }
}

export type Key<G> = Omit<G, "count" | "examples" | "places" | "first">;

const BY_CLASS = [
  <K extends RequestClass>(key: K) => ({ ...key, resource: key.resource.replace(/::".*/s, "") }),
  <K extends RequestClass>(key: K) => ({ ...key, principalType: "*", action: "*", resource: "*" }),
];

export const CHANGES: Grouping<Key<ChangeGroup>> = {
  keeps: 3,
  widenings: [
    ...BY_CLASS,
    (key) => ({
      ...key,
      activeRules: key.activeRules.slice(0, 1),
      draftRules: key.draftRules.slice(0, 1),
    }),
  ],
};

export const DRIFT: Grouping<Key<DriftGroup>> = {
  keeps: 3,
  widenings: [...BY_CLASS, (key) => ({ ...key, activeRules: key.activeRules.slice(0, 1) })],
};

/** The policy's own size bounds these. */
export const UNKNOWN: Grouping<Key<UnknownGroup>> = { keeps: 3, widenings: [] };

export const DROPPED: Grouping<Key<DroppedGroup>> = {
  keeps: 1,
  widenings: [2, 1].map((steps) => (key) => ({ ...key, origin: key.origin.slice(0, steps) })),
};

export const UNREADABLE: Grouping<Key<UnreadableGroup>> = {
  keeps: 100,
  widenings: [
    ({ reason }) => ({ reason: reason.replace(/^context\b.*/s, "context is not valid") }),
  ],
};
