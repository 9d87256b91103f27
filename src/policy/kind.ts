import { resolve } from "node:path";
import { MustdenyError } from "../core/errors.ts";
import type { PolicyDetails } from "../core/evidence/policy.ts";
import type { Coverage } from "../core/run.ts";
import { displayPath } from "../project/files.ts";
import type { Kind } from "../project/kind.ts";
import { checkCases } from "./cases/check.ts";
import { type Case, readCases } from "./cases/read.ts";
import { checkChanges } from "./changes/check.ts";
import { logSource } from "./changes/source.ts";
import { type LiveCheck, policySection } from "./config.ts";
import { checkLive, liveName } from "./gate/live.ts";
import { recordRelease } from "./gate/record.ts";
import type { PolicyOptions } from "./options.ts";
import { type Finding, missing } from "./part.ts";
import { loadSetup, type Setup } from "./setup.ts";

export type { PolicyOptions };

const MISSING = {
  cases: missing("case", "cases with expected decisions", "no case: name a file at policy.cases"),
  changes: missing(
    "replay",
    "a replay of logged decisions",
    "no log: give --log, or set policy.replay.logs",
  ),
  live: missing(
    "live",
    "a passing live check of this policy",
    "no live evidence: list it at policy.live",
  ),
};

function liveChecks({ config }: Setup, { live }: PolicyOptions): LiveCheck[] {
  const flagged = (live?.files ?? []).map((file) => ({
    name: displayPath(resolve(file)),
    [/\.xml$/i.test(file) ? "junit" : "run"]: resolve(file),
    covers: live?.covers,
  }));
  return [...(config.live ?? []), ...flagged];
}

/** Reads every input, and settles which checks this mode makes. */
function prepare(...[{ project }, options]: Parameters<Kind<PolicyOptions>["plan"]>) {
  const { mode } = options;
  const setup = loadSetup(project, options.drafts);
  const cases = readCases(
    setup,
    options.cases?.map((path) => resolve(path)),
  );
  const source = mode === "test" ? undefined : logSource(setup, options);
  const replayOnly = mode === "replay" || mode === "review";
  if (replayOnly && !source) {
    throw new MustdenyError("usage", "There is no log to replay.", {
      hint: "Give --log PATH, or set policy.replay.logs.",
    });
  }
  const live = mode === undefined || mode === "gate" ? liveChecks(setup, options) : [];
  return { setup, cases, source, live, testing: !replayOnly };
}

/** A rule is probed where a case matches it, or an event does: `replayed` has those rules' ids. */
function coverageOf({ candidate }: Setup, cases: Case[], replayed?: Set<string>): Coverage {
  const { rules, answer } = candidate;
  const tested = new Set(cases.flatMap(({ converted }) => answer(converted.request).matched));
  const reason = `no ${replayed ? "event or case" : "case"} exercises the rule`;
  const gaps = rules
    .filter((rule) => !tested.has(rule) && !replayed?.has(rule.id))
    .map(({ id }) => ({ target: id, reason }));
  return { total: rules.length, probed: rules.length - gaps.length, gaps };
}

function doubtsOf(findings: Finding[], narrowedGate: boolean): string[] | undefined {
  if (findings.length === 0) return ["There is nothing to check: set policy.cases."];
  return narrowedGate
    ? ["--only leaves out results, so this is no verdict on the release."]
    : undefined;
}

export const kind: Kind<PolicyOptions> = {
  async run(context, options) {
    const { mode } = options;
    const { setup, cases, source, live, testing } = prepare(context, options);
    const { active, candidate } = setup;
    const tested = testing && cases.length > 0 ? checkCases(setup, cases) : undefined;
    const changes = source && (await checkChanges(setup, cases, source, context, options));
    const checks = {
      cases: tested?.findings ?? [],
      changes: changes?.findings ?? [],
      live: await checkLive(setup, live, context.signal),
    };
    const interrupted = changes?.interrupted || context.signal.aborted;
    const details: PolicyDetails = {
      gateway: setup.config.gateway,
      active: active.identity,
      candidate: candidate.identity,
      ...tested?.details,
      ...changes?.details,
    };
    if (mode === "gate") {
      for (const name of ["cases", "changes", "live"] as const) {
        if (checks[name].length === 0) checks[name].push(MISSING[name]);
      }
      const path = options.record && resolve(options.record);
      details.gate = await recordRelease(setup, context.secrets, {
        checks,
        details,
        interrupted,
        path,
      });
    }
    const findings: Finding[] = Object.values(checks).flat();
    return {
      mode,
      status: interrupted ? "interrupted" : "complete",
      results: findings
        .filter(({ id, probe, target }) => context.selects(id, probe, target))
        .map((found) => ({
          ...found,
          evidence: { policy: candidate.identity, ...found.evidence },
        })),
      coverage: coverageOf(setup, cases, changes?.exercised),
      details,
      unproven: doubtsOf(findings, mode === "gate" && context.narrowed),
      warnings: [...setup.warnings, ...(tested?.warnings ?? []), ...(changes?.warnings ?? [])],
    };
  },

  async plan(context, options) {
    const { setup, cases, source, live, testing } = prepare(context, options);
    const probes = [
      ...(testing ? cases : []).map(({ written }) => ({ probe: "case", target: written.name })),
      ...(source?.files ?? []).map((file) => ({ probe: "replay", target: displayPath(file) })),
      ...live.map((check) => ({ probe: "live", target: liveName(check) })),
    ];
    return {
      probes: probes.filter(({ probe, target }) => context.selects(probe, target)),
      coverage: coverageOf(setup, cases),
      warnings: setup.warnings,
    };
  },

  inputs(project) {
    const config = project.section("policy", policySection);
    const { scopes, entities, schema, links, cases, reviews, replay, live = [] } = config;
    const evidence = [replay?.logs, ...live.map(({ run, junit }) => run ?? junit)];
    const paths = [...Object.values(scopes), entities, schema, links, cases, reviews, ...evidence];
    return paths
      .flat()
      .filter((path) => path !== undefined)
      .map(project.resolve);
  },
};
