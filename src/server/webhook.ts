import { createHmac } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { RunEntry } from "../core/api.ts";
import type { Comparison } from "../core/comparison.ts";
import type { Run } from "../core/run.ts";
import { compare } from "../history/compare.ts";
import { entriesBefore, findRun } from "../history/runs.ts";
import { createSecrets } from "../project/secrets.ts";
import { isLocal } from "./local-runs.ts";
import { HTTP_URL, type WebhookSettings } from "./settings.ts";
import type { Tenant } from "./tenant.ts";

const MOST_LISTED = 20;
const LOOK_BACK = 100;
const TIMEOUT_MS = 10_000;
const PAUSES_MS = [0, 1_000, 4_000];

/** The server's own last run, so that a failure that the CLI saw first is still announced. */
async function baselineOf({ store }: Tenant, run: Run): Promise<Run | undefined> {
  const earlier = await entriesBefore(store, run, LOOK_BACK);
  const served = (entry: RunEntry) =>
    !["cli", "import"].includes(entry.startedBy) && !isLocal(entry);
  const entry = earlier.find(served) ?? earlier[0];
  return entry && findRun(store, entry.id);
}

/** Names and counts only: what a probe got back, and why a run broke, stay in the store. */
function payloadOf(project: string, run: Run, comparison: Comparison) {
  const { newFailures, lostCoverage, newlyInconclusive, baselineId } = comparison;
  const named = (list: { probe?: string; target: string; class?: string }[]) =>
    list
      .slice(0, MOST_LISTED)
      .map((it) => ({ probe: it.probe, target: it.target, class: it.class }));
  const counts = {
    newFailures: newFailures.length,
    lostCoverage: lostCoverage.length,
    newlyInconclusive: newlyInconclusive.length,
  };
  const { id: runId, kind, environment, status, commit, finishedAt, summary } = run;
  const told = `new failures: ${counts.newFailures}, lost coverage: ${counts.lostCoverage}, newly inconclusive: ${counts.newlyInconclusive}`;
  return {
    event: "regression",
    text: `Mustdeny: ${kind} run ${runId} is ${status} and worse than the last (${told}).`,
    ...{ project, environment, kind, runId, baselineId, status, commit, finishedAt, summary },
    counts,
    newFailures: named(newFailures),
    lostCoverage: named(lostCoverage),
    newlyInconclusive: named(newlyInconclusive),
  };
}

/** No error here repeats the URL, which is often a secret itself. */
async function deliver({ project }: Tenant, webhook: WebhookSettings, body: string): Promise<void> {
  const secrets = createSecrets(project.directory);
  const resolve = (key: string, reference: string) =>
    secrets.resolve(reference, {
      key: `webhook.${key}`,
      locate: () => project.locate(["webhook", key]),
    });
  const url = HTTP_URL.test(webhook.url) ? webhook.url : await resolve("url", webhook.url);
  const headers: Record<string, string> = { "content-type": "application/json" };
  if (webhook.secret) {
    const hmac = createHmac("sha256", await resolve("secret", webhook.secret));
    headers["x-mustdeny-signature"] = `sha256=${hmac.update(body).digest("hex")}`;
  }

  let fault = "";
  for (const pause of PAUSES_MS) {
    await sleep(pause);
    try {
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      const answer = await fetch(url, {
        method: "POST",
        headers,
        body,
        redirect: "manual",
        signal,
      });
      await answer.body?.cancel();
      if (answer.ok) return;
      fault = `it answered ${answer.status}`;
    } catch (error) {
      const { name, cause } = error as Error & { cause?: { code?: string } };
      fault = `it gave no answer (${cause?.code ?? name})`;
    }
  }
  throw new Error(`${fault} on the last of ${PAUSES_MS.length} tries.`);
}

/** Posts to the project's webhook if the run is worse than the one before it. */
export async function notify(tenant: Tenant, run: Run): Promise<void> {
  const baseline = tenant.webhook && (await baselineOf(tenant, run));
  if (!tenant.webhook || !baseline) return;
  const payload = payloadOf(tenant.project.name, run, compare(baseline, run));
  const worse = run.status === "interrupted" || Object.values(payload.counts).some(Boolean);
  if (worse) await deliver(tenant, tenant.webhook, JSON.stringify(payload));
}
