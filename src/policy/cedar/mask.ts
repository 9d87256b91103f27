/** A set of rules, one bit each, in 32-bit words. */
export type Mask = number[];

export function maskOf(indexes: Iterable<number>, words: number): Mask {
  const mask = Array.from({ length: words }, () => 0);
  for (const index of indexes) mask[index >> 5] = (mask[index >> 5] ?? 0) | (1 << index);
  return mask;
}

export function remove(mask: Mask, index: number): void {
  mask[index >> 5] = (mask[index >> 5] ?? 0) & ~(1 << index);
}
