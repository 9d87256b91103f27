import { matcher } from "../../project/patterns.ts";
import { describeAnswer, exchange, succeeded } from "../client/answer.ts";
import { isWrite } from "../requests/methods.ts";
import type { Recipe } from "../requests/recipe.ts";
import type { Attempt, Finding, Probe, Session } from "./probe.ts";

const HEADER = "access-control-allow-origin";
const EXPECTED = "no Access-Control-Allow-Origin for an origin that is not allowed";
const STRANGER = "https://stranger.example";
/** The full set of origins would use up a smaller rate limit, and the run would wait. */
const ROOMY_LIMIT = 30;
const FORMS = ["a preflight", "a plain request"] as const;

type Form = (typeof FORMS)[number];
type Sent = Attempt & { what: string; granted: boolean };

/** An origin that an entry of `allowed` lets in. */
const instanceOf = (pattern: string) => pattern.replace(/:\*$/, ":3000").replaceAll("*", "app");

/** The origins that a careless comparison takes for an allowed one. */
function lookalikes(pattern: string): string[] {
  return [
    pattern.replace(/:\/\/(\*\.)?/, "://not"),
    `${instanceOf(pattern)}.stranger.example`,
    pattern.replace(/^[^:]+/, (scheme) => (scheme === "http" ? "https" : "http")),
  ].map(instanceOf);
}

async function send(session: Session, recipe: Recipe, form: Form, origin: string): Promise<Sent> {
  const asks = { "access-control-request-method": recipe.operation.method };
  // With a token, each create or delete would have to be undone.
  const credential = /create|delete/.test(recipe.role) ? "anonymous" : undefined;
  const attempt = await session.attempt(
    recipe,
    form === "a preflight"
      ? { preflight: true, credential: "anonymous", headers: { origin, ...asks } }
      : { credential, headers: { origin } },
  );
  const granted = attempt.answer.headers[HEADER]?.split(", ") ?? [];
  const what = `${form} from ${origin}`;
  return { ...attempt, what, granted: granted.includes(origin) || granted.includes("*") };
}

async function run(session: Session, recipe: Recipe, origins: string[]) {
  const allowed = session.config.cors?.allowed.map(instanceOf)[0];
  const probes: Sent[] = [];
  const controls: Sent[] = [];
  const finding = (verdict: Finding["verdict"], actual: string, by?: Sent): Finding => ({
    verdict,
    expected: EXPECTED,
    actual,
    evidence: {
      status: by?.answer.status || undefined,
      reproduce: by && session.client.reproduce(by.call),
      exchanges: [
        ...probes.map(({ what, answer }) => exchange(what, answer)),
        ...controls.map(({ what, answer }) => exchange(`control: ${what}`, answer)),
      ],
    },
  });

  // Where no origin is allowed, the control is that the request itself works.
  let shown = !allowed && succeeded(await session.control(recipe));
  for (const form of FORMS) {
    const writes = form === "a plain request" && isWrite(recipe.operation);
    for (const origin of writes ? origins.slice(0, 1) : origins) {
      const sent = await send(session, recipe, form, origin);
      probes.push(sent);
      if (sent.granted) return finding("fail", `that header on ${sent.what}`, sent);
      const { status } = sent.answer;
      if (status === 0 || status === 429 || (status >= 500 && status !== 501)) {
        return finding("inconclusive", `${describeAnswer(sent.answer)} to ${sent.what}`, sent);
      }
    }
    if (!allowed || shown) continue;
    const control = await send(session, recipe, form, allowed);
    controls.push(control);
    shown = control.granted && succeeded(control.answer);
  }
  if (shown) return finding("pass", "that header for no other origin");
  const why = allowed ? `no such header for ${allowed} either` : "no success for a valid request";
  return finding("inconclusive", why, controls.at(-1));
}

/** Asks from origins that are not allowed. The control is an allowed origin, which must get in. */
export const cors: Probe = {
  name: "cors",
  plan({ api, config, recipe }) {
    const allowed = config.cors?.allowed ?? [];
    const isAllowed = matcher(allowed);
    const excepted = matcher(config.cors?.except ?? []);
    const tight = new Set(
      config.rateLimits
        ?.filter(({ limit }) => limit < ROOMY_LIMIT)
        .map(({ operation }) => operation),
    );
    let first = true;
    return api.operations.map((operation) => {
      const { target } = operation;
      if (!config.cors) {
        const hint = "cors: { allowed: [https://app.example.com] }";
        return { target, reason: "no allowed origins are configured", hint };
      }
      if (excepted(target)) return { target, reason: "cors.except opens it to any origin" };
      const made = recipe(operation);
      if ("reason" in made) return { target, ...made };

      // One operation gets the lookalikes of every allowed origin; the rest, of the first.
      const imitated = (first ? allowed : allowed.slice(0, 1)).flatMap(lookalikes);
      const origins = tight.has(target) ? [STRANGER] : [STRANGER, "null", ...imitated];
      first &&= tight.has(target);
      const tried = origins.filter((origin) => !isAllowed(origin));
      return { target, run: (session: Session) => run(session, made, tried) };
    });
  },
};
