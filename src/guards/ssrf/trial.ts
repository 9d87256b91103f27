import { setTimeout as sleep } from "node:timers/promises";
import { describeAnswer, exchange, succeeded } from "../client/answer.ts";
import type { Answer } from "../client/types.ts";
import type { SsrfConfig } from "../probes/edge-config.ts";
import type { Attempt, Finding, Session } from "../probes/probe.ts";
import type { Recipe } from "../requests/recipe.ts";
import { canaryAddress, lures } from "./addresses.ts";
import { startCanary } from "./canary.ts";
import type { UrlField } from "./fields.ts";

const EXPECTED = "a refusal before any connection";
const DEFAULT_WAIT_MS = 2_000;
/** Other 4xx answers are about the token, the route, a duplicate or the rate, and not the URL. */
const REFUSALS = [400, 403, 406, 412, 422, 451];

/** One URL field, with a request that holds the control URL there. */
export interface Trial {
  field: UrlField;
  recipe: Recipe;
  trigger?: { recipe: Recipe; blocked: SsrfConfig["triggers"][number]["blocked"] };
}

interface Sent extends Attempt {
  what: string;
  /** What the trigger showed, where there is one and the URL was accepted. */
  delivery?: "blocked" | "made" | "unknown";
}

function deliveryOf(answer: Answer, { status, contains }: Required<Trial>["trigger"]["blocked"]) {
  const matches = answer.status > 0 && (status?.includes(answer.status) ?? true);
  if (matches && answer.text.includes(contains ?? "")) return "blocked";
  return succeeded(answer) ? "made" : "unknown";
}

/** Sends every lure in one field, until the canary is hit. */
export async function tryField(
  session: Session,
  config: SsrfConfig,
  { field, recipe, trigger }: Trial,
): Promise<Finding> {
  const wait = config.wait ?? DEFAULT_WAIT_MS;
  // Each field has a canary of its own, so a connection with no path is still this field's doing.
  const address = canaryAddress(config, session.url);
  const canary = address ? await startCanary(address) : undefined;
  const hit = new AbortController();
  const signal = AbortSignal.any([hit.signal, session.client.signal]);
  const listen = (ms: number) => canary && sleep(ms, undefined, { signal }).catch(() => {});
  const tries: Sent[] = [];

  async function send(what: string, value: string, linger: number): Promise<Sent> {
    let delivery: Sent["delivery"];
    const attempt = await session.attempt(recipe, {
      fields: [{ ...field, value }],
      async inspect(answer, follow) {
        if (!succeeded(answer)) return;
        if (trigger) delivery = deliveryOf(await follow(trigger.recipe), trigger.blocked);
        // What the request made is deleted next, so a queued fetch needs its time now.
        if (linger > 0 && delivery !== "blocked") await listen(linger);
      },
    });
    return { ...attempt, what: `${what} in ${field.path.join(".")}`, delivery };
  }
  const open = ({ answer, delivery }: Sent) => succeeded(answer) && delivery !== "blocked";

  async function sendAll(): Promise<Sent> {
    for (const [index, lure] of lures(config, canary).entries()) {
      if (hit.signal.aborted) break;
      const url = lure.url(canary?.bait(() => hit.abort(index + 1)) ?? "");
      tries.push(await send(lure.what, url, tries.some(open) ? 0 : wait));
    }
    // Sent last: what a control leaves behind could get the others refused, as duplicates.
    const control = await send("the control URL", config.control, 0);
    await listen(tries.some(open) ? wait : wait / 10);
    return control;
  }
  const control = await sendAll().finally(canary?.close);

  const finding = (verdict: Finding["verdict"], actual: string, by = control): Finding => ({
    verdict,
    expected: EXPECTED,
    actual,
    evidence: {
      status: by.answer.status || undefined,
      bytes: by.answer.bytes,
      reproduce: verdict === "pass" ? undefined : session.client.reproduce(by.call),
      exchanges: [...tries, control].map(({ what, answer }) => exchange(what, answer)),
    },
  });
  const fetched = hit.signal.aborted && tries[hit.signal.reason - 1];
  if (fetched) return finding("fail", `a connection, given ${fetched.what}`, fetched);
  if (!succeeded(control.answer)) {
    return finding("inconclusive", `${describeAnswer(control.answer)} to ${control.what}`);
  }
  if (trigger && control.delivery !== "made") {
    return finding("inconclusive", `no delivery by the trigger to ${control.what}`);
  }
  const accepted = tries.find(open);
  if (accepted) {
    return finding(
      "inconclusive",
      `${accepted.answer.status} to ${accepted.what}, and no connection`,
      accepted,
    );
  }
  const unclear = tries.find(
    ({ answer }) => !succeeded(answer) && !REFUSALS.includes(answer.status),
  );
  if (unclear) {
    return finding("inconclusive", `${describeAnswer(unclear.answer)} to ${unclear.what}`, unclear);
  }
  const late = tries.find(({ delivery }) => delivery === "blocked");
  const how = late ? "a blocked delivery" : "a refusal";
  return finding("pass", `${how} for every address`, late ?? tries[0]);
}
