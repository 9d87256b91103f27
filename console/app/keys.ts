import { useSyncExternalStore } from "react";

/** A project that the user has a key for. */
export interface Access {
  project: string;
  key: string;
}

const ITEM = "mustdeny.keys.1";
const listeners = new Set<() => void>();

function read(storage: Storage): Access[] {
  return JSON.parse(storage.getItem(ITEM) ?? "[]");
}

function readAll(): Access[] {
  const all = [...read(localStorage), ...read(sessionStorage)];
  const byProject = new Map(all.map((access) => [access.project, access]));
  return [...byProject.values()].sort((a, b) => a.project.localeCompare(b.project));
}

let current = readAll();

function reread(): void {
  current = readAll();
  for (const listener of listeners) listener();
}

// Signing out of a remembered key signs out every tab.
addEventListener("storage", reread);

function write(storage: Storage, accesses: Access[]): void {
  storage.setItem(ITEM, JSON.stringify(accesses));
  reread();
}

export function forget(project: string): void {
  for (const storage of [localStorage, sessionStorage]) {
    write(
      storage,
      read(storage).filter((access) => access.project !== project),
    );
  }
}

/** Keeps a key until the tab closes or, if asked, on this device. It replaces the project's last. */
export function keep(access: Access, onDevice: boolean): void {
  forget(access.project);
  const storage = onDevice ? localStorage : sessionStorage;
  write(storage, [...read(storage), access]);
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useAccesses(): Access[] {
  return useSyncExternalStore(subscribe, () => current);
}
