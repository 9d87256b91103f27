import { streamSSE } from "hono/streaming";
import { z } from "zod";
import { KINDS } from "../../core/run.ts";
import { storedName } from "../../history/run-file.ts";
import { listRuns } from "../../history/runs.ts";
import { MAX_HISTORY_RUNS, MAX_TREND_RUNS, readHistory, readTrends } from "../../history/trends.ts";
import { REPORT_FORMATS, type ReportFormat, renderReport } from "../../report/index.ts";
import { listAudit } from "../audit.ts";
import { log } from "../log.ts";
import * as runs from "../operations.ts";
import { projectView } from "../project-view.ts";
import { route } from "./route.ts";
import * as shapes from "./schemas.ts";

/** Proxies close a stream that stays silent for long. */
const KEEP_ALIVE_MS = 15_000;
const MEDIA_TYPES: Record<ReportFormat, string> = {
  html: "text/html",
  md: "text/markdown",
  json: "application/json",
  sarif: "application/sarif+json",
  xml: "application/xml",
};

const upTo = (most: number, usual: number) =>
  z.coerce.number().int().min(1).max(most).default(usual);
const kind = z.enum(KINDS);
const environment = storedName.optional();
const paging = { limit: upTo(200, 50), cursor: z.string().optional() };
const series = { kind, environment, mode: storedName.optional() };

export const routes = [
  route({
    at: "GET /project",
    operationId: "getProject",
    summary: "The key's project, with its environments, probe accounts and schedules",
    answer: shapes.projectSchema,
    handle: ({ caller }) => projectView(caller),
  }),
  route({
    at: "GET /runs",
    operationId: "listRuns",
    summary: "List runs, newest first",
    query: { kind: kind.optional(), environment, ...paging },
    answer: shapes.pageOf(shapes.entrySchema),
    handle: ({ caller, query }) => listRuns(caller.tenant.store, query),
  }),
  route({
    at: "POST /runs",
    operationId: "startRun",
    summary: "Start a run of a configured kind",
    scope: "reliability:run",
    body: z.strictObject({ kind, environment: z.string().max(200).optional() }),
    status: 202,
    answer: z.object({ id: z.string() }),
    refusals: [413, 422],
    async handle({ caller, body, context }) {
      const { id } = await runs.startRun(caller, {
        ...body,
        environment: body.environment || undefined,
      });
      context.header("location", `/v1/runs/${id}`);
      return { id };
    },
  }),
  route({
    at: "GET /runs/{id}",
    operationId: "getRun",
    summary: "Read a run, or its status until it ends",
    answer: z.union([shapes.endedSchema, shapes.pendingSchema]),
    handle: ({ caller, id }) => runs.readRun(caller, id),
  }),
  route({
    at: "POST /runs/{id}/cancel",
    operationId: "cancelRun",
    summary:
      "Stop a run, which cleans up and ends as interrupted; one that has ended stays as it is",
    scope: "reliability:run",
    status: 202,
    answer: shapes.statusSchema,
    handle: ({ caller, id }) => runs.cancelRun(caller, id),
  }),
  route({
    at: "GET /runs/{id}/events",
    operationId: "followRun",
    summary: "Stream a run's status and progress until it ends",
    answer: z.string().describe("Each event's data is JSON: { id, status, progress? }."),
    types: ["text/event-stream"],
    async handle({ caller, id, context }) {
      const { signal, method } = context.req.raw;
      const events = runs.followRun(caller, id, signal);
      // Taken before the stream opens, so that a refusal still gets its own status.
      const first = await events.next();
      return streamSSE(context, async (stream) => {
        // A write to a stream that nobody reads never returns, and would keep its place for good.
        if (method === "HEAD" || signal.aborted) stream.abort();
        signal.addEventListener("abort", () => stream.abort());
        const keepAlive = setInterval(() => stream.write(":\n\n"), KEEP_ALIVE_MS);
        try {
          for (let event = first; !event.done && !stream.aborted; event = await events.next()) {
            await stream.writeSSE({ data: JSON.stringify(event.value) });
          }
        } catch (error) {
          log(`The progress stream of run ${id} broke`, error);
        }
        clearInterval(keepAlive);
        await events.return();
      });
    },
  }),
  route({
    at: "GET /runs/{id}/report",
    operationId: "getReport",
    summary: "A report on a run that has ended",
    query: { format: z.enum(REPORT_FORMATS).default("html") },
    answer: z.unknown(),
    types: Object.values(MEDIA_TYPES),
    refusals: [409],
    async handle({ caller, id, query: { format }, context }) {
      return context.body(await renderReport(await runs.endedRun(caller, id), format), 200, {
        "content-type": `${MEDIA_TYPES[format]}; charset=utf-8`,
        "content-disposition": `attachment; filename="mustdeny-${id}.${format}"`,
      });
    },
  }),
  route({
    at: "GET /runs/{id}/comparison",
    operationId: "compareRuns",
    summary: "Compare a run with a baseline, by default the complete run before it",
    query: { baseline: z.string().optional() },
    answer: shapes.comparisonSchema,
    refusals: [409, 422],
    handle: async ({ caller, id, query }) =>
      runs.compareRuns(caller, await runs.endedRun(caller, id), query.baseline),
  }),
  route({
    at: "GET /trends",
    operationId: "getTrends",
    summary: "Pass rates, coverage and the revocation window over the last runs",
    query: { ...series, last: upTo(MAX_TREND_RUNS, 30) },
    answer: shapes.trendsSchema,
    handle: ({ caller, query }) => readTrends(caller.tenant.store, query, query.last),
  }),
  route({
    at: "GET /history",
    operationId: "getHistory",
    summary: "The last results of one cell, case or operation",
    query: {
      ...series,
      target: z.string(),
      probe: z.string().optional(),
      last: upTo(MAX_HISTORY_RUNS, 100),
    },
    answer: shapes.historySchema,
    handle: ({ caller, query }) => readHistory(caller.tenant.store, query),
  }),
  route({
    at: "GET /audit",
    operationId: "listAudit",
    summary: "Who started or cancelled runs and changed keys, newest first",
    query: paging,
    answer: shapes.pageOf(shapes.auditSchema),
    handle: ({ caller, query }) => listAudit(caller.tenant.store, query),
  }),
];
