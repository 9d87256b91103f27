import type { Dispatcher } from "undici";
import { messageOf } from "../../core/errors.ts";
import { formatBytes } from "../../core/words.ts";
import { noAnswer } from "./answer.ts";
import type { Answer } from "./types.ts";

const MAX_ANSWER_BYTES = 8 * 1024 * 1024;

const REASONS: Record<string, string> = {
  ECONNREFUSED: "the connection was refused",
  ECONNRESET: "the connection was reset",
  ENOTFOUND: "the host name is unknown",
  UND_ERR_SOCKET: "the connection was closed",
};

export interface Flight {
  answer: Promise<Answer>;
  abandon(problem: string): void;
}

/**
 * Sends one request with its path exactly as given. undici's lowest level follows no redirect,
 * keeps no cookie and rewrites no `..`.
 */
export function dispatch(
  dispatcher: Dispatcher,
  request: Dispatcher.DispatchOptions,
  { timeoutMs, bodyMs }: { timeoutMs: number; bodyMs?: number },
): Flight {
  const answer = noAnswer();
  const chunks: Buffer[] = [];
  let controller: Dispatcher.DispatchController | undefined;
  let resolve: ((answer: Answer) => void) | undefined;
  const promise = new Promise<Answer>((settle) => {
    resolve = settle;
  });

  function finish(problem?: string): void {
    clearTimeout(timer);
    if (!resolve) return;
    answer.text = (chunks.length === 1 ? chunks[0] : Buffer.concat(chunks))?.toString() ?? "";
    answer.problem = problem;
    resolve(answer);
    resolve = undefined;
  }
  function abandon(problem: string): void {
    finish(problem);
    controller?.abort(new Error(problem));
  }
  function timeOut(ms: number): void {
    answer.timedOut = true;
    abandon(`${answer.status ? "no end to the body" : "no answer"} within ${ms / 1000} s`);
  }
  let timer = setTimeout(timeOut, timeoutMs, timeoutMs);

  dispatcher.dispatch(request, {
    onRequestStart(started) {
      controller = started;
      if (!resolve) started.abort(new Error("abandoned"));
    },
    onResponseStart(_, status, headers) {
      if (status < 200) return;
      answer.status = status;
      if (bodyMs !== undefined) {
        clearTimeout(timer);
        timer = setTimeout(timeOut, bodyMs, bodyMs);
      }
      for (const name in headers) {
        const value = headers[name] ?? "";
        answer.headers[name] = typeof value === "string" ? value : value.join(", ");
      }
    },
    onResponseData(_, chunk) {
      answer.bytes += chunk.length;
      if (answer.bytes <= MAX_ANSWER_BYTES) chunks.push(chunk);
      else abandon(`a body past the limit of ${formatBytes(MAX_ANSWER_BYTES)}`);
    },
    onResponseEnd: () => finish(),
    onResponseError(_, error: NodeJS.ErrnoException) {
      const reason = REASONS[error.code ?? ""] ?? (messageOf(error).split("\n")[0] || error.code);
      finish(answer.status ? reason : `no answer: ${reason}`);
    },
  });
  return { answer: promise, abandon };
}
