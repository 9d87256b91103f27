/**
 * A run that is started over stdio checks that client's own checkout, with its uncommitted work.
 * Its `startedBy` names the process, which holds a lock of that name for as long as it lives.
 */
import { randomBytes } from "node:crypto";
import type { RunEntry } from "../core/api.ts";
import type { Lock } from "../history/database.ts";
import type { Store } from "../history/store.ts";

export const LOCAL_MCP = "mcp";

export function newOwner(): string {
  return `${LOCAL_MCP}:${randomBytes(6).toString("hex")}`;
}

export function isLocal({ startedBy }: Pick<RunEntry, "startedBy">): boolean {
  return startedBy.split(":")[0] === LOCAL_MCP;
}

export function lockOwner(store: Store, owner: string): Promise<Lock | undefined> {
  return store.db.tryLock(`owner ${store.project} ${owner}`, { transient: true });
}

/** Those who started these runs over stdio and are still there to carry them out. */
export async function livingOwners(store: Store, entries: RunEntry[]): Promise<Set<string>> {
  const owners = new Set(entries.filter(isLocal).map(({ startedBy }) => startedBy));
  for (const owner of owners) {
    const lock = await lockOwner(store, owner);
    await lock?.release();
    if (lock) owners.delete(owner);
  }
  return owners;
}
