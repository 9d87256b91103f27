import { setMaxListeners } from "node:events";
import { MustdenyError } from "../../core/errors.ts";
import type { PlanContext } from "../../project/kind.ts";
import type { MatrixConfig } from "../config.ts";
import type { HookInput, HookName, Hooks } from "./hooks.ts";

/** Starts `work` with a signal that aborts after `ms` or with `outer`, and then stops waiting. */
export function withDeadline<T>(
  ms: number,
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  if (outer?.aborted) return Promise.reject(new Error("the run was interrupted"));
  const controller = new AbortController();
  return new Promise<T>((resolve, reject) => {
    const settle = () => {
      clearTimeout(timer);
      outer?.removeEventListener("abort", interrupt);
    };
    const stop = (message: string) => {
      settle();
      reject(new Error(message));
      controller.abort();
    };
    const interrupt = () => stop("the run was interrupted");
    const timer = setTimeout(stop, ms, `it timed out after ${ms / 1000}s`);
    outer?.addEventListener("abort", interrupt);
    work(controller.signal).then(resolve, reject).finally(settle);
  });
}

/** The staging system. Every call ends: with JSON of its own, or with an error. */
export interface System extends Pick<Hooks, "resetsAll" | "close"> {
  has(name: HookName): boolean;
  call(name: HookName, input?: HookInput): Promise<unknown>;
  /** For cleaning up: runs even once the run is interrupted. */
  insist(name: HookName, input: HookInput): Promise<unknown>;
}

export async function openSystem(context: PlanContext, config: MatrixConfig): Promise<System> {
  const { project, signal } = context;
  const namedAt = project.locate(["matrix", "system"]);
  if (config.system === undefined) {
    throw new MustdenyError("config", "matrix.system is required.", {
      location: namedAt,
      hint: "Name a module of hooks, or declare them as steps.",
    });
  }
  const hooks =
    typeof config.system === "string"
      ? await (await import("./module.ts")).moduleHooks(project.resolve(config.system), namedAt)
      : await (await import("./steps/hooks.ts")).stepHooks(context, config, config.system);
  // Each probe under way listens for an interruption.
  setMaxListeners(0, signal);
  async function call(name: HookName, input: HookInput, outer?: AbortSignal) {
    await hooks.ready?.();
    return withDeadline(config.timeout, outer, (inner) => hooks.call(name, input, inner));
  }
  return {
    resetsAll: hooks.resetsAll,
    close: hooks.close,
    has: (name) => hooks.names.includes(name),
    call: (name, input = {}) => call(name, input, signal),
    insist: call,
  };
}
