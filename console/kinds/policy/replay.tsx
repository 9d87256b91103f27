import type { EventGroup, PolicyRun, ReplayDetails } from "../../../src/core/evidence/policy.ts";
import { count } from "../../../src/core/words.ts";
import { describeRule } from "../../../src/report/kinds/policy.ts";
import { Section } from "../../parts/layout.tsx";
import { Paged } from "../../parts/paged.tsx";
import { Facts } from "../../parts/text.tsx";
import { Badge, Meter, Sign } from "../../parts/verdict.tsx";
import { ResultLink } from "../../run/selection.tsx";
import type { ResultOf, Shown } from "../view.ts";
import { ReviewBadge, Witness } from "./parts.tsx";

const DIRECTIONS = [
  { kind: "allowToDeny", title: "Allow → deny", meaning: "Worked before, and would be refused." },
  { kind: "denyToAllow", title: "Deny → allow", meaning: "Was refused, and would get through." },
] as const;

const APART = [
  { kind: "unknown", title: "Unknown", meaning: "the log lacks what a rule reads" },
  { kind: "drift", title: "Drift", meaning: "the active policy disagrees with the log" },
  { kind: "unreadable", title: "Unreadable", meaning: "lines that could not be read" },
] as const;

interface Changed {
  result: ResultOf<PolicyRun>;
  group: EventGroup;
}

function Groups({ changed, most }: { changed: Changed[]; most: number }) {
  return (
    <Paged items={changed} size={6} whole>
      {(shown) =>
        shown.map(({ result, group }) => (
          <div key={group.id} className="change">
            <span className="spread">
              <b>{count(group.count, "event")}</b> <ReviewBadge group={group} />
            </span>
            <Meter
              parts={[
                [result.verdict, group.count],
                ["gap", most - group.count],
              ]}
            />
            <ResultLink result={result}>{group.requestClass}</ResultLink>
            <span className="note">{group.cause}</span>
          </div>
        ))
      }
    </Paged>
  );
}

function describeWindow({ since, until, first, last }: ReplayDetails["window"]): string {
  const asked = [since && `since ${since}`, until && `until ${until}`].filter(Boolean).join(" ");
  return [first && `${first} to ${last}`, asked && `(asked for: ${asked})`].join(" ").trim();
}

/** Both directions of change, side by side and to one scale. */
export function Changes({ run: { details }, results }: Shown<PolicyRun>) {
  if (details.events === undefined) return null;
  const changed = results.flatMap((result) => {
    const { group } = result.evidence;
    return group && DIRECTIONS.some(({ kind }) => kind === group.kind) ? { result, group } : [];
  });
  const most = changed.reduce((max, { group }) => Math.max(max, group.count), 1);
  const filters = Object.entries(details.filters ?? {}).map(([k, v]) => `${k}: ${v.join(", ")}`);
  return (
    <Section
      title="What would change"
      note={`${count(details.events, "logged decision")} replayed, ${details.unchanged?.toLocaleString("en-US")} unchanged.`}
    >
      <div className="pair">
        {DIRECTIONS.map(({ kind, title, meaning }) => (
          <div key={kind} className="card">
            <div className="spread">
              <div>
                <h4 className="direction">{title}</h4>
                <p className="note">{meaning}</p>
              </div>
              <b className="figure">{details[kind]?.toLocaleString("en-US")}</b>
            </div>
            <Groups changed={changed.filter(({ group }) => group.kind === kind)} most={most} />
          </div>
        ))}
      </div>
      <ul className="counts" aria-label="Counted apart">
        {APART.map(({ kind, title, meaning }) => (
          <li key={kind} className={details[kind] ? undefined : "none"}>
            <Sign tone="inconclusive" /> <b>{details[kind]?.toLocaleString("en-US")}</b>{" "}
            {title.toLowerCase()}: {meaning}
          </li>
        ))}
      </ul>
      <Facts
        inline
        facts={[
          ["Review", details.recorded],
          ["Logs", details.logs?.join(", ")],
          ["Window", details.window && describeWindow(details.window)],
          ["Filters", filters.join("; ")],
          ["Filtered out", details.filtered || undefined],
          ["Lines with no decision", details.skipped || undefined],
        ]}
      />
    </Section>
  );
}

export function BlindSpots({ run: { details } }: Shown<PolicyRun>) {
  const spots = [...(details.blindSpots ?? []), ...(details.closedBlindSpots ?? [])];
  if (spots.length === 0) return null;
  return (
    <Section
      title="Blind spots"
      count={spots.length}
      note="Rules that differ and that no logged event exercised. The replay says nothing of them."
    >
      <Paged items={spots} size={10} whole>
        {(shown) =>
          shown.map((spot) => (
            <div key={`${spot.change} ${spot.policy}`} className="card">
              <p>
                <Badge tone={spot.closedBy ? "pass" : "inconclusive"}>
                  {spot.closedBy ? "Closed" : "Open"}
                </Badge>{" "}
                <strong>{spot.policy}</strong> was {spot.change}.{" "}
                {spot.closedBy && `The case "${spot.closedBy}" covers it.`}
              </p>
              {spot.rule && <p className="note">{describeRule(spot.rule)}</p>}
              {!spot.closedBy && <Witness spot={spot} />}
            </div>
          ))
        }
      </Paged>
    </Section>
  );
}
