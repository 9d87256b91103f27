import { useSyncExternalStore } from "react";

export type Query = Record<string, string | undefined>;

export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).filter(
    (pair): pair is [string, string] => pair[1] !== undefined,
  );
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

/** A place in the console. It holds no key, so it can be shared. */
export interface Route {
  project?: string;
  page?: string;
  run?: string;
  baseline?: string;
  kind?: string;
  /** Empty for the config's base sections. */
  environment?: string;
  mode?: string;
}

export function href(route: Route): string {
  return withQuery("#/", { ...route });
}

export function go(route: Route): void {
  location.hash = href(route);
}

function subscribe(listener: () => void) {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  return Object.fromEntries(new URLSearchParams(hash.slice("#/".length)));
}
