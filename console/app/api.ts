import { createContext, use, useCallback, useEffect, useState } from "react";
import type { Problem } from "../../src/core/api.ts";
import { messageOf } from "../../src/core/errors.ts";
import type { Access } from "./keys.ts";

/** How often a page that can change asks again. */
export const POLL_MS = 5000;

export const NO_PROJECT: Access = { project: "", key: "" };

/** The project that the page is about. */
export const Current = createContext(NO_PROJECT);

/** Calls the server that served the console. Any answer but a 2xx throws the problem's detail. */
export async function call(key: string, path: string, init: RequestInit = {}): Promise<Response> {
  const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
  const response = await fetch(`v1/${path}`, { ...init, headers }).catch(() => {
    throw new Error("The server does not answer. Is `mustdeny serve` running?");
  });
  if (response.ok) return response;
  const problem: Partial<Problem> = await response.json().catch(() => ({}));
  const { status } = response;
  throw new Error(problem.detail ?? `The server answered ${status}.`, { cause: status });
}

export function runPath(id: string, rest = ""): string {
  return `runs/${encodeURIComponent(id)}${rest}`;
}

export interface Asked<T> {
  data?: T;
  error?: string;
}

/** What a path answers. It is asked again every `pollMs`, and an error keeps the last answer. */
export function useApi<T>(path: string, pollMs?: number): Asked<T> {
  const { key } = use(Current);
  const [answer, setAnswer] = useState<Asked<T> & { path?: string }>({});
  useEffect(() => {
    const stop = new AbortController();
    let timer: number | undefined;
    const ask = async () => {
      const news: Asked<T> = await call(key, path, { signal: stop.signal })
        .then(async (response) => ({ data: await response.json() }))
        // What a key showed goes when the key is revoked or expires.
        .catch((error) => ({
          error: messageOf(error),
          ...(error.cause === 401 && { data: undefined }),
        }));
      if (stop.signal.aborted) return;
      setAnswer((last) => ({ path, data: last.path === path ? last.data : undefined, ...news }));
      if (pollMs) timer = window.setTimeout(ask, pollMs);
    };
    ask();
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [key, path, pollMs]);
  return answer.path === path ? answer : {};
}

/** Something that the user sets off. A second press while it is under way does nothing. */
export function useAction() {
  const [state, setState] = useState<{ busy?: boolean; error?: string }>({});
  const attempt = useCallback(
    (action: () => Promise<unknown>) => {
      if (state.busy) return;
      setState({ busy: true });
      action().then(
        () => setState({}),
        (error) => setState({ error: messageOf(error) }),
      );
    },
    [state.busy],
  );
  return { error: state.error, attempt };
}
