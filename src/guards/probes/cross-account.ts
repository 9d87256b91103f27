import type { Exchange } from "../../core/evidence/guards.ts";
import { describeAnswer, succeeded } from "../client/answer.ts";
import { Stopped, Unsendable } from "../client/halts.ts";
import type { Answer, Call } from "../client/types.ts";
import type { Operation } from "../openapi/model.ts";
import { type Aim, aimsOf, checkDistinct } from "./aims.ts";
import type { Finding, Missing, Probe, Session, Survey, Told } from "./probe.ts";

/** What one try at B's object showed. A verdict follows from this alone. */
export interface Observed {
  answer: Omit<Answer, "text">;
  /** B's data was in the answer. */
  exposed: boolean;
  /** B's object read back changed. */
  changed?: boolean;
  /** Why a refusal would prove nothing: the first control that did not hold. */
  unproven?: string;
}

export type Judgement = Pick<Finding, "verdict" | "actual"> & {
  exposure?: "confirmed" | "status_only";
  note?: string;
};

export function isRefusal({ status }: Pick<Answer, "status">): boolean {
  return status === 404 || status === 403;
}

export function judge({ answer, exposed, changed, unproven }: Observed): Judgement {
  const got = describeAnswer(answer);
  if (changed)
    return { verdict: "fail", exposure: "confirmed", actual: `${got}, and B's object changed` };
  if (exposed)
    return { verdict: "fail", exposure: "confirmed", actual: `${got} that holds B's data` };
  if (succeeded(answer)) return { verdict: "fail", exposure: "status_only", actual: got };
  if (answer.problem) return { verdict: "inconclusive", actual: got };
  if (!isRefusal(answer))
    return { verdict: "inconclusive", actual: `${got}, which says nothing of the guard` };
  if (unproven) return { verdict: "inconclusive", actual: `${got}, but ${unproven}` };
  const note =
    answer.status === 403 ? "A 403 reveals that the object exists; a 404 would not." : undefined;
  return { verdict: "pass", actual: got, note };
}

export function failedControl(whose: string, answer: Answer): string | undefined {
  return succeeded(answer)
    ? undefined
    : `the control failed: ${whose} gave ${describeAnswer(answer)}`;
}

export interface Tried extends Judgement {
  call: Call;
  answer: Omit<Answer, "text">;
  exchanges: Exchange[];
}

function severity({ verdict, exposure }: Judgement): number {
  return exposure === "confirmed" ? 3 : ["pass", "inconclusive", "fail"].indexOf(verdict);
}

/** One finding for an operation: that of its worst try. */
export function worstOf(
  session: Session,
  expected: string,
  tries: (Tried & { what?: string })[],
): Finding[] {
  const [worst] = tries.toSorted((a, b) => severity(b) - severity(a));
  if (!worst) return [];
  const { verdict, actual, exposure, answer, call, what } = worst;
  const notes = tries.flatMap(({ note, verdict: each }) => (each === verdict && note) || []);
  if (verdict !== "pass" && what) notes.unshift(`A asked for ${what}.`);
  const evidence = {
    status: answer.status || undefined,
    bytes: answer.bytes,
    accounts: { caller: "a", owner: "b" } as const,
    exposure,
    notes: notes.length > 0 ? [...new Set(notes)] : undefined,
    reproduce: verdict === "pass" ? undefined : session.client.reproduce(call),
    exchanges: tries.flatMap(({ exchanges }) => exchanges),
  };
  return [{ verdict, expected, actual, evidence }];
}

/** A probe that tries B's object in every place where an operation lets A name it. */
export function crossAccountProbe(probe: {
  name: string;
  expected: string;
  applies(operation: Operation): boolean;
  /** What to say of an operation that names no object, if anything. */
  unaimed?: Missing;
  tryAim(session: Session, aim: Aim): Promise<Tried | Missing>;
}): Probe {
  async function run(session: Session, aims: Aim[]): Promise<Told[]> {
    const tries: (Tried & { what: string })[] = [];
    const gaps: Missing[] = [];
    for (const aim of aims) {
      try {
        await checkDistinct(session, aim);
        const tried = await probe.tryAim(session, aim);
        if ("reason" in tried) gaps.push(tried);
        else if (!aim.extra || tried.verdict === "fail") tries.push({ ...tried, what: aim.what });
      } catch (error) {
        // A failure stands even if the run stops before the other places are tried.
        if (error instanceof Stopped && tries.some(({ verdict }) => verdict === "fail")) break;
        if (!(error instanceof Unsendable)) throw error;
        if (!aim.extra) gaps.push(error.missing);
      }
    }
    return [...worstOf(session, probe.expected, tries), ...gaps];
  }

  function planOne(survey: Survey, operation: Operation): ReturnType<Probe["plan"]> {
    const { target } = operation;
    const recipe = survey.recipe(operation);
    if ("reason" in recipe) return [{ target, ...recipe }];
    const aims = aimsOf(survey, recipe);
    if (aims.length > 0) return [{ target, run: (session) => run(session, aims) }];
    return probe.unaimed ? [{ target, ...probe.unaimed }] : [];
  }

  return {
    name: probe.name,
    plan: (survey) =>
      survey.api.operations.filter(probe.applies).flatMap((each) => planOne(survey, each)),
  };
}
