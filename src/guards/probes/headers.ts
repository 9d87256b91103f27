import { isRecord } from "../../core/collections.ts";
import { count } from "../../core/words.ts";
import { succeeded } from "../client/answer.ts";
import type { Call } from "../client/types.ts";
import type { GuardsConfig } from "../config.ts";
import { isWrite } from "../requests/methods.ts";
import type { Finding, Missing, Probe, Session } from "./probe.ts";

const DEFAULTS = ["x-content-type-options: nosniff", "cache-control"];
const DEFAULTS_FOR_HTTPS = [...DEFAULTS, "strict-transport-security"];

interface Promised {
  name: string;
  value?: string;
}

/** What one operation's answers showed. No header's value is kept. */
interface Heard {
  answers: number;
  succeeded: boolean;
  failed: boolean;
  faults: Set<string>;
  preflightFaults: Set<string>;
  statuses: Set<number>;
  first?: { call: Call; status: number };
}

const heardIn = new WeakMap<Session, Map<string, Heard>>();

function promisedBy({ headers, url }: GuardsConfig): Promised[] {
  const entries = headers?.require ?? (url?.startsWith("https:") ? DEFAULTS_FOR_HTTPS : DEFAULTS);
  return entries
    .flatMap<unknown[]>((entry) =>
      isRecord(entry) ? Object.entries(entry) : [entry.split(/:(.*)/)],
    )
    .map(([name, value]) => ({
      name: String(name).trim().toLowerCase(),
      value: typeof value === "string" ? value.trim() : undefined,
    }));
}

const directives = (value: string) =>
  value
    .toLowerCase()
    .split(/\s*[,;]\s*/)
    .filter(Boolean);

/** A header may hold more directives than those promised, in any order. */
function faultOf({ name, value }: Promised, headers: Record<string, string>): string {
  const sent = headers[name];
  if (!sent) return `no ${name}`;
  const kept = !value || directives(value).every((each) => directives(sent).includes(each));
  return kept ? "" : `another value for ${name}`;
}

function judge(session: Session, target: string, expected: string): Finding | Missing {
  const heard = heardIn.get(session)?.get(target);
  if (!heard?.answers) return { reason: "no other probe got an answer from it" };
  if (heard.first) {
    const { call, status } = heard.first;
    const notes = [`Seen on answers with status ${[...heard.statuses].sort().join(", ")}.`];
    const evidence = { status, notes, reproduce: session.client.reproduce(call) };
    const actual = [...heard.faults].sort().join("; ");
    return { verdict: "fail", class: "header_missing", expected, actual, evidence };
  }
  const actual = `each of them on ${count(heard.answers, "answer")}`;
  if (!heard.succeeded) {
    return { verdict: "inconclusive", expected, actual: `${actual}, but none was a success` };
  }
  const notes = [...heard.preflightFaults].map((fault) => `Preflight answers have ${fault}.`);
  return { verdict: "pass", expected, actual, evidence: notes.length ? { notes } : {} };
}

/** Reads the answers to every other probe, errors included, for the headers that are promised. */
export const headers: Probe = {
  name: "headers",
  start(session) {
    const promised = promisedBy(session.config);
    const byTarget = new Map<string, Heard>();
    heardIn.set(session, byTarget);
    session.client.onAnswer((call, answer) => {
      if (answer.status === 0) return;
      const heard: Heard = byTarget.get(call.operation.target) ?? {
        answers: 0,
        succeeded: false,
        failed: false,
        faults: new Set(),
        preflightFaults: new Set(),
        statuses: new Set(),
      };
      byTarget.set(call.operation.target, heard);
      const faults = promised.map((header) => faultOf(header, answer.headers)).filter(Boolean);
      // A preflight's answer has no content to protect, and often comes from another layer.
      for (const fault of faults)
        (call.preflight ? heard.preflightFaults : heard.faults).add(fault);
      if (call.preflight) return;
      heard.answers += 1;
      heard.succeeded ||= succeeded(answer);
      heard.failed ||= answer.status >= 400;
      if (faults.length === 0) return;
      heard.statuses.add(answer.status);
      heard.first ??= { call, status: answer.status };
    });
  },
  plan({ api, config, recipe }) {
    const names = promisedBy(config).map(({ name, value }) => (value ? `${name}: ${value}` : name));
    const expected = `${names.join(", ")} on every answer`;
    const none = names.length === 0 && { reason: "headers.require is empty" };
    return api.operations.flatMap((operation): ReturnType<Probe["plan"]> => {
      const { target } = operation;
      const made = none || recipe(operation);
      if ("reason" in made) return [{ target, ...made }];
      const verdict = {
        target,
        phase: "last",
        run: async (session: Session) => judge(session, target, expected),
      } as const;
      if (isWrite(operation)) return [verdict];
      // A read that no other probe called, such as a public one, gets its control.
      const ask = async (session: Session) => {
        const heard = heardIn.get(session)?.get(target);
        if (!heard?.succeeded) await session.control(made);
        // --only may have left out every probe that draws an error.
        if (session.context.narrowed && !heard?.failed)
          await session.attempt(made, { credential: "anonymous" });
        return [];
      };
      return [{ target, phase: "late", run: ask }, verdict];
    });
  },
};
