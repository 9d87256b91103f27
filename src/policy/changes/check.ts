import { MustdenyError } from "../../core/errors.ts";
import type { BlindSpot, EventGroup, ReplayDetails } from "../../core/evidence/policy.ts";
import { count } from "../../core/words.ts";
import { displayPath } from "../../project/files.ts";
import type { RunContext } from "../../project/kind.ts";
import { matcher } from "../../project/patterns.ts";
import type { Case } from "../cases/read.ts";
import type { PolicyOptions } from "../options.ts";
import type { Part } from "../part.ts";
import type { Setup } from "../setup.ts";
import { findBlindSpots } from "./blind-spots.ts";
import {
  blindSpotFinding,
  blindSpotId,
  describeGroup,
  droppedInLog,
  groupFinding,
  objectionFinding,
  replayFinding,
  ruleErrors,
} from "./findings.ts";
import { groupsOf } from "./groups.ts";
import {
  objections,
  type Reviewable,
  readReviews,
  reviewOf,
  reviewsPath,
  writeReviews,
} from "./reviews.ts";
import { type LogSource, tallyLogs } from "./shards.ts";

export interface ChangesPart extends Part<ReplayDetails> {
  /** The ids of the candidate's rules that some event matched. */
  exercised: Set<string>;
  interrupted: boolean;
}

function groupSubject(group: EventGroup): Reviewable {
  const about = `${group.requestClass}: ${describeGroup(group)}`;
  return { id: group.id, about, count: group.count, capped: group.kind === "unreadable" };
}

/** Only a blind spot with no witness can be reviewed. One that has a witness needs a case. */
function spotSubject(spot: BlindSpot): Reviewable | undefined {
  if (spot.witness || spot.closedBy !== undefined) return undefined;
  return { id: blindSpotId(spot), about: `No request was found that ${spot.rule.id} decides` };
}

/** Writes what `policy review` was asked to, and says what that was. */
async function record(setup: Setup, subjects: Reviewable[], asked: PolicyOptions["review"]) {
  const file = displayPath(reviewsPath(setup));
  if (!asked) {
    const entries = readReviews(setup);
    const pending = subjects.filter((subject) => !reviewOf(setup, entries, subject).review);
    if (pending.length === 0) return "Nothing is waiting for a review.";
    await writeReviews(setup, pending);
    return `${file} has a blank review for ${count(pending.length, "group")}: fill in intended, reason and approver.`;
  }
  const { groups, ...review } = asked;
  const named = (pattern: string) =>
    subjects.filter(({ id }) => matcher([pattern, `*:${pattern}`])(id));
  const unknown = groups.find((pattern) => pattern !== "*" && named(pattern).length === 0);
  if (unknown !== undefined) {
    throw new MustdenyError(
      "usage",
      `This replay has no group "${unknown}". Nothing was recorded.`,
      {
        hint: `Its groups are: ${
          subjects
            .slice(0, 20)
            .map(({ id }) => id)
            .join(", ") || "none"
        }.`,
      },
    );
  }
  const chosen = [...new Set(groups.flatMap(named))];
  if (chosen.length > 0) await writeReviews(setup, chosen, review);
  return `Recorded ${count(chosen.length, "review")} in ${file}.`;
}

/** Replays the logs, and judges what changed and what they could not show. */
export async function checkChanges(
  setup: Setup,
  cases: Case[],
  source: LogSource,
  context: RunContext,
  options: PolicyOptions,
): Promise<ChangesPart> {
  // A damaged reviews file should stop the run before the replay, not after it.
  let entries = readReviews(setup);
  const tally = await tallyLogs(setup, source, context, options);
  const found = groupsOf(setup, tally);
  const spots = await findBlindSpots(setup, tally, cases, context);
  const interrupted = tally.interrupted || context.signal.aborted;
  let recorded: string | undefined;
  if (options.mode === "review" && !interrupted) {
    const subjects = [
      ...found.map(groupSubject),
      ...spots.flatMap((spot) => spotSubject(spot) ?? []),
    ];
    recorded = await record(setup, subjects, options.review);
    entries = readReviews(setup);
  }
  const groups = found.map((group) => ({
    ...group,
    ...reviewOf(setup, entries, groupSubject(group)),
  }));
  const spotFindings = spots.map((spot) => {
    const subject = spotSubject(spot);
    const { review, lapsed } = subject ? reviewOf(setup, entries, subject) : {};
    return blindSpotFinding(spot, review, lapsed);
  });
  const closed = spots.filter((_, index) => spotFindings[index]?.verdict === "pass");
  const unseen = objections(setup, entries).filter(
    ({ group }) => !found.some(({ id }) => id === group),
  );
  const errors = ruleErrors(setup, tally);
  const matched = setup.candidate.rules.filter((_, index) => tally.rules.draft[index]?.matched);
  return {
    findings: [
      ...groups.map(groupFinding),
      ...unseen.map(objectionFinding),
      ...errors.findings,
      ...spotFindings,
      replayFinding(tally.counts),
    ],
    details: {
      ...tally.counts,
      logs: source.files.map(displayPath),
      window: { ...source.window, first: tally.span?.from, last: tally.span?.to },
      filters: source.filter ?? {},
      groups,
      blindSpots: spots.filter((spot) => !closed.includes(spot)),
      closedBlindSpots: closed,
      recorded,
    },
    warnings: [...errors.warnings, ...droppedInLog(setup, tally)],
    exercised: new Set(matched.map(({ id }) => id)),
    interrupted,
  };
}
