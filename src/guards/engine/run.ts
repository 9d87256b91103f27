import { Agent } from "undici";
import type { GuardsDetails, GuardsEvidence } from "../../core/evidence/guards.ts";
import type { Outcome } from "../../core/run.ts";
import type { RunContext } from "../../project/kind.ts";
import { tlsOptions } from "../auth/tls-options.ts";
import { isValid } from "../client/client.ts";
import { Stopped } from "../client/halts.ts";
import type { RunConfig } from "../config.ts";
import { hasOpenWrites } from "../fixtures/ledger.ts";
import { PROBES } from "../probes/index.ts";
import { verifyDomain } from "../production/domain.ts";
import { watchErrors } from "../production/early-stop.ts";
import { accept, rank } from "./accept.ts";
import { type Executed, execute } from "./execute.ts";
import { checkAccess, checkOwners, checkSecrets, prepareFixtures } from "./preflight.ts";
import { coverageOf, drawSchedule, isCrossAccount, type Schedule } from "./schedule.ts";
import { type OpenSession, openSession } from "./session.ts";
import { type Groundwork, layGroundwork } from "./survey.ts";

/** Opens the connection for one run, and closes it whatever happens. */
async function withSession<T>(
  context: RunContext,
  config: RunConfig,
  use: (
    session: OpenSession,
    groundwork: Groundwork,
    begin: (signedIn: boolean) => Promise<void>,
  ) => Promise<T>,
): Promise<T> {
  const tls = await tlsOptions(config.tls, context);
  const dispatcher = new Agent({ connect: tls });
  try {
    const groundwork = await layGroundwork(context, config, dispatcher);
    const session = await openSession(context, groundwork, { config, dispatcher, tls });
    return await use(session, groundwork, async (signedIn) => {
      if (signedIn) await checkSecrets(session);
      if (session.rules.production) {
        await verifyDomain(
          config.url,
          { dispatcher, signal: context.signal },
          groundwork.locate(["url"]),
        );
      }
      if (!signedIn) return;
      const distinct = await checkAccess(session);
      await prepareFixtures(session);
      if (!distinct) await checkOwners(session);
    });
  } finally {
    await dispatcher.destroy();
  }
}

function stopOnErrors({ client, rules }: OpenSession): void {
  const watch = watchErrors(rules.production);
  client.onAnswer((call, { status }) => {
    if (call.restoring || status === 429) return;
    const reason = watch({
      target: call.operation.target,
      status: status || undefined,
      valid: isValid(call) && !call.headers,
    });
    if (reason) client.stop(reason);
  });
}

function conclude(
  session: OpenSession,
  groundwork: Groundwork,
  schedule: Schedule,
  executed: Executed,
) {
  const { api, client, config, context } = session;
  const accepted = accept(executed.results, config, new Date().toISOString().slice(0, 10));
  const results = rank(accepted.results);
  const fixtures = session.fixtures.report();
  const stopped = client.signal.aborted ? String(client.signal.reason) : undefined;
  const about = ({ fixture, account, problem }: (typeof fixtures)[number], what: string) =>
    `The fixture ${fixture} ${what} in account ${account.toUpperCase()}: ${problem}.`;

  const crossed = results.filter(
    ({ probe, verdict }) => isCrossAccount(probe) && verdict !== "inconclusive",
  );
  const unproven = fixtures
    .filter((each) => each.origin === "missing" && each.problem)
    .map((each) => about(each, "could not be made"));
  if (crossed.length === 0 && !schedule.crossLeftOut)
    unproven.push("No cross-account probe reached a verdict.");
  const warnings = [
    ...groundwork.warnings,
    ...accepted.warnings,
    ...fixtures
      .filter(({ restored }) => restored === false)
      .map((each) => about(each, "is not restored")),
  ];
  if (crossed.length > 2 && crossed.every(({ verdict }) => verdict === "fail")) {
    warnings.push(
      "Every cross-account probe failed. Check that A and B are two accounts that share nothing.",
    );
  }
  return {
    status: stopped ? "interrupted" : "complete",
    results,
    coverage: coverageOf(api, results, [...schedule.gaps, ...executed.gaps], context.narrowed),
    details: {
      api: api.title,
      url: session.url,
      production: session.rules.production,
      requests: client.sent(),
      probes: PROBES.map(({ name }) => name),
      operations: [
        ...api.operations.map(({ target, tags }) => ({ target, tags })),
        ...api.broken.map(({ target }) => ({ target, tags: [] })),
      ],
      fixtures,
      stopped,
    },
    unproven: unproven.length > 0 ? unproven : undefined,
    warnings: warnings.length > 0 ? warnings : undefined,
  } satisfies Outcome<GuardsEvidence, GuardsDetails>;
}

export function runGuards(context: RunContext, config: RunConfig): Promise<Outcome> {
  return withSession(context, config, async (session, groundwork, begin) => {
    const schedule = drawSchedule(session, context);
    const cleanUps: (() => unknown)[] = [];
    let executed: Executed;
    try {
      for (const probe of new Set(schedule.tasks.map((task) => task.probe))) {
        const cleanUp = await probe.start?.(session);
        if (cleanUp) cleanUps.push(cleanUp);
      }
      // A bad certificate is a finding of the handshake alone, and no token should be sent to it.
      const onlyTls = context.narrowed && schedule.tasks.every(({ probe }) => probe.name === "tls");
      await begin(!onlyTls).catch((error) => {
        if (!(error instanceof Stopped || session.client.signal.aborted)) throw error;
      });
      stopOnErrors(session);
      executed = await execute(session, schedule.tasks);
    } finally {
      context.progress({ phase: "restoring", done: 0, total: 1 });
      await session.fixtures
        .finish()
        .finally(() => Promise.all(cleanUps.map((cleanUp) => cleanUp())));
    }
    return conclude(session, groundwork, schedule, executed);
  });
}

/** Undoes the writes that a run which died left in the journal. */
export async function recoverGuards(context: RunContext, config: RunConfig): Promise<void> {
  if (!(await hasOpenWrites(context.state, config.url))) return;
  await withSession(context, config, (session, _, begin) =>
    begin(true).finally(session.fixtures.finish),
  );
}
