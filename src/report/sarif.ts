import { isAbsolute } from "node:path";
import { pathToFileURL } from "node:url";
import type { Location } from "../core/errors.ts";
import type { Result, Run } from "../core/run.ts";
import { VERSION } from "../project/version.ts";
import { doubts } from "./findings.ts";
import { explain } from "./summary.ts";

const SCHEMA =
  "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

function uriOf(file: string): string {
  if (/^https?:\/\//.test(file)) return new URL(file).href;
  if (isAbsolute(file)) return pathToFileURL(file).href;
  return file.split("/").map(encodeURIComponent).join("/");
}

function physicalLocation({ file, line, column }: Location) {
  const region = line ? { startLine: line, startColumn: column } : undefined;
  return { artifactLocation: { uri: uriOf(file) }, region };
}

/** In a SARIF message, `[text](target)` is a link. */
function message(text: string) {
  return { text: text.replace(/\[([^[\]]*)\](?=\()/g, "\\[$1\\]") };
}

function sarifResult(run: Run, result: Result) {
  const { id, probe, target, verdict, accepted, evidence } = result;
  const prefix = verdict === "inconclusive" ? "Inconclusive: " : "";
  return {
    ruleId: probe,
    level: verdict === "fail" ? "error" : "warning",
    message: message(`${prefix}${target}: ${explain(run, result).join("\n")}`),
    locations: [
      {
        physicalLocation: evidence.location && physicalLocation(evidence.location),
        logicalLocations: [{ name: target }],
      },
    ],
    partialFingerprints: { "mustdenyResultId/v1": id },
    suppressions: accepted && [{ kind: "external", justification: accepted.reason }],
    properties: { verdict, class: result.class, reproduce: evidence.reproduce },
  };
}

function sarifRun(run: Run) {
  const found = run.results.filter(({ verdict }) => verdict !== "pass");
  const rules = [...new Set(found.map(({ probe }) => probe))].map((id) => ({
    id,
    shortDescription: message(`${run.kind}: ${id}`),
    properties: { tags: ["security"] },
  }));
  const invocation = {
    executionSuccessful: run.status === "complete",
    startTimeUtc: run.startedAt,
    endTimeUtc: run.finishedAt,
    toolExecutionNotifications: doubts(run).map((doubt) => ({ message: message(doubt) })),
  };
  const category = ["mustdeny", run.kind, run.mode, run.environment].filter(Boolean).join("/");
  return {
    tool: { driver: { name: "Mustdeny", version: VERSION, rules } },
    automationDetails: { id: `${category}/${run.id}` },
    invocations: [invocation],
    results: found.map((result) => sarifResult(run, result)),
  };
}

/** Failures are errors and inconclusive results are warnings. Passes are left out. */
export function renderSarif(runs: Run[]): string {
  const log = { $schema: SCHEMA, version: "2.1.0", runs: runs.map(sarifRun) };
  return `${JSON.stringify(log, null, 2)}\n`;
}
