import { isRecord } from "../../core/collections.ts";
import { readContext, ValueError } from "../cedar/json.ts";
import type { Decision, Request } from "../cedar/request.ts";
import { contextType, fits } from "../cedar/types.ts";
import { type CedarRecord, PartialRecord, type Uid } from "../cedar/values.ts";
import type { Dropped } from "../gateways/gateway.ts";
import { gateways } from "../gateways/index.ts";
import { compileFilter } from "./filter.ts";
import {
  EVERYTHING,
  type Line,
  type LogFormat,
  type LoggedEvent,
  Unreadable,
  WITHHELD,
} from "./formats/format.ts";
import { native } from "./formats/native.ts";
import type { ReplayJob } from "./job.ts";
import { isRounded, parseLineExactly } from "./lines.ts";
import { compileMapping } from "./mapping.ts";
import { nameReaders } from "./names.ts";
import { addDescriptions, type Gaps, holdsWithheld, looseRecord, markGaps } from "./partial.ts";
import { type ScannedLine, Scanner } from "./scanner.ts";
import { parseTime } from "./time.ts";

/** A logged decision that is ready to replay. */
export interface Event {
  request: Request;
  /** The context before a gateway added to it. */
  context: CedarRecord;
  /** NaN where the line has no time. */
  time: number;
  decision: Decision | undefined;
  gaps: Gaps | undefined;
  dropped: Dropped[] | undefined;
  logged: LoggedEvent;
}

const DECISIONS = new Map<unknown, Decision>([
  ...["allow", "allowed", "permit", "true", true].map((word) => [word, "allow"] as const),
  ...["deny", "denied", "forbid", "false", false].map((word) => [word, "deny"] as const),
]);
const NO_CONTEXT = new PartialRecord([], EVERYTHING);

function readDecision(json: unknown, optional = false): Decision | undefined {
  const word = DECISIONS.get(json);
  if (word || (optional && (json === undefined || json === WITHHELD))) return word;
  const respelt = typeof json === "string" && DECISIONS.get(json.trim().toLowerCase());
  if (respelt) return respelt;
  throw new Unreadable(`decision is ${json == null ? "missing" : "neither allow nor deny"}`);
}

function readPart(json: unknown, name: string): Line | undefined {
  if (json == null || json === WITHHELD) return undefined;
  if (isRecord(json)) return json;
  throw new Unreadable(`${name} is not a JSON object`);
}

/** Makes events of a format's decision lines. */
export function eventReader(job: ReplayJob) {
  const { schema, fields = {}, window = {} } = job;
  const gateway = gateways[job.gateway];
  const names = nameReaders(job);
  const map = compileMapping(fields);
  const filter = compileFilter(job.filter ?? {});
  const since = window.since ? Date.parse(window.since) : Number.NEGATIVE_INFINITY;
  const until = window.until ? Date.parse(window.until) : Number.POSITIVE_INFINITY;
  const needsTime = Boolean(window.since || window.until || fields.time);

  function contextOf(json: Line | undefined, action: Uid, format: LogFormat): CedarRecord {
    if (!json) return NO_CONTEXT;
    const type = contextType(schema, action);
    if (format !== native || fields.context) return looseRecord(json, type, !!format.plainContext);
    try {
      return readContext(json, type);
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      const path = ["context", ...error.path.slice(0, 4)].join(".").slice(0, 100);
      throw new Unreadable(`${path} ${error.message.slice(0, 200)}`);
    }
  }

  function convert(event: Event): void {
    const { logged, request, context } = event;
    const gaps: Gaps = {
      claims: logged.lacksClaim instanceof Function ? logged.lacksClaim : undefined,
    };
    const call: Partial<Record<keyof Gaps, Line>> = {};
    for (const part of ["arguments", "claims"] as const) {
      const json = readPart(logged[part], part);
      if (json && !holdsWithheld(json)) call[part] = json;
      else if (logged[part] != null) gaps[part] = EVERYTHING;
      else if (gateway === gateways.cedar) continue;
      // A log may hold the request as the gateway had already converted it.
      else if (![...context.keys()].some((key) => gateway.origin(["context", key])?.[0] === part)) {
        gaps[part] = EVERYTHING;
      }
    }
    const { request: converted, dropped } = gateway.convert({ ...request, ...call }, schema);
    const isWhole = !gaps.arguments && !gaps.claims && !(context instanceof PartialRecord);
    event.request = isWhole ? converted : markGaps(converted, gateway, gaps, context);
    event.gaps = gaps;
    event.dropped = dropped;
  }

  const entitiesOf = (logged: LoggedEvent, bare: boolean) => ({
    principal: names.principal(logged.principal, bare || !!fields.principal),
    action: names.action(logged.action, bare || !!fields.action),
    resource: names.resource(logged.resource, bare || !!fields.resource),
  });

  /** The event, as yet with no context. */
  function select(
    logged: LoggedEvent,
    format: LogFormat,
    scanned?: ScannedLine,
  ): Event | undefined {
    const time = parseTime(logged.time);
    if (Number.isNaN(time) && (needsTime || logged.time != null)) {
      throw new Unreadable(`time is ${logged.time == null ? "missing" : "not in ISO 8601 form"}`);
    }
    if (time < since || time >= until) return undefined;
    const { principal, action, resource } = scanned ?? entitiesOf(logged, format !== native);
    const decision = readDecision(logged.decision, format.mayLackDecision);
    if (job.filter && !filter.takes(principal, action, resource, decision)) return undefined;
    const request = { principal, action, resource, context: NO_CONTEXT, entities: undefined };
    return {
      request,
      context: NO_CONTEXT,
      time,
      decision,
      gaps: undefined,
      dropped: undefined,
      logged,
    };
  }

  function complete(event: Event, context: CedarRecord): Event {
    event.context = event.request.context = context;
    if (gateway !== gateways.cedar || event.logged.arguments || event.logged.claims) convert(event);
    return event;
  }

  return {
    /** Nothing for a line that is filtered out. Throws an Unreadable. */
    read(format: LogFormat, line: Line, text: string, partner?: Line): Event | undefined {
      if (!filter.takesLine(line)) return undefined;
      const logged = map(format.read(line, partner), line);
      const event = select(logged, format);
      if (!event) return undefined;
      if (isRounded(logged.context) || isRounded(logged.arguments) || isRounded(logged.claims)) {
        const exact = parseLineExactly(text);
        event.logged = map(format.read(exact, partner), exact);
      }
      const json = readPart(event.logged.context, "context");
      const { request } = complete(event, contextOf(json, event.request.action, format));
      if (format.plainContext) addDescriptions(request, event.logged, schema);
      return event;
    },

    /** A mapping, or a filter on a path, needs the whole line as JSON. */
    scanner: job.fields || filter.readsLine ? undefined : new Scanner(names.spelt),

    /** `read` for a line from the scanner; false where only `read` can tell. */
    readScanned(logged: ScannedLine): Event | undefined | false {
      const { context = NO_CONTEXT } = logged;
      if (!(context instanceof Map)) return false;
      try {
        const event = select(logged, native, logged);
        const type = event && contextType(schema, event.request.action);
        return type && !fits(context, type) ? false : event && complete(event, context);
      } catch (error) {
        if (error instanceof Unreadable) return false;
        throw error;
      }
    },
  };
}
