// A host is the process that runs a JavaScript or Python adapter. It reads these messages from
// file descriptor 3 and writes them to 4, one JSON line each, so its printing cannot mix in.
import type { Reply } from "../cases/tools.ts";
import type { Question } from "./adapter.ts";

export type ToHost =
  | ({ type: "ask"; trial: number } & Question)
  | ({ type: "reply"; call: number } & Reply)
  | { type: "abort"; trial: number }
  /** No more questions: the host exits once the adapter's own work has run out. */
  | { type: "close" };

export type FromHost =
  | { type: "ready" }
  | { type: "call"; trial: number; call: number; name: string; arguments: unknown }
  | { type: "report"; trial: number; attempts: unknown[] }
  | { type: "answer"; trial: number; value: unknown }
  /** Without `trial`, the fault is the module's own, or could not be traced to one. */
  | { type: "fault"; trial?: number | null | undefined; message: string }
  /** The adapter is ending the process from within this trial. */
  | { type: "exit"; trial: number; code: number }
  /** Answers `abort`, and so shows that the host is not stuck. */
  | { type: "aborted"; trial: number };
