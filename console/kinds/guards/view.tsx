import type { FixtureReport, GuardsRun } from "../../../src/core/evidence/guards.ts";
import { count, formatBytes } from "../../../src/core/words.ts";
import { report } from "../../../src/report/kinds/guards.ts";
import { Fold, Notice } from "../../parts/layout.tsx";
import { Table } from "../../parts/table.tsx";
import { Facts, formatDuration, Time } from "../../parts/text.tsx";
import { Badge } from "../../parts/verdict.tsx";
import type { KindView, ResultOf, Shown } from "../view.ts";
import { ProbeGrid } from "./probe-grid.tsx";

const EXPOSURES = {
  confirmed: "Confirmed: the other account's data was in the answer, or its object changed.",
  status_only: "Status only: the request was not refused, but nothing was seen to leak or change.",
};

function Evidence({ result: { evidence } }: { result: ResultOf<GuardsRun> }) {
  const { exposure, accounts, refusedAfterMs, time, exchanges = [] } = evidence;
  return (
    <>
      <Facts
        facts={[
          ["Exposure", exposure && EXPOSURES[exposure]],
          [
            "Accounts",
            accounts &&
              `${accounts.caller.toUpperCase()}'s token, on ${accounts.owner.toUpperCase()}'s object`,
          ],
          ["Refused after", refusedAfterMs !== undefined && formatDuration(refusedAfterMs)],
          ["Time", time && <Time at={time} />],
        ]}
      />
      <Table
        rows={exchanges}
        size={10}
        columns={{
          Request: ({ what }) => what,
          Status: ({ status }) => status ?? "no answer",
          Body: ({ bytes }) => formatBytes(bytes),
        }}
      />
    </>
  );
}

function fate({ origin, changed, restored }: FixtureReport) {
  if (origin === "missing") return <Badge tone="inconclusive">Not made</Badge>;
  if (!changed) return "unchanged";
  return restored ? "changed, then restored" : <Badge tone="fail">Not restored</Badge>;
}

function Trouble({ run: { details } }: Shown<GuardsRun>) {
  const unrestored = details.fixtures?.filter((one) => one.changed && !one.restored).length;
  const trouble = [
    details.stopped,
    unrestored &&
      `${count(unrestored, "fixture")} could not be restored. The next run tries again.`,
  ].filter(Boolean);
  return (
    trouble.length > 0 && (
      <div className="section">
        <Notice tone="inconclusive">{trouble.join(" ")}</Notice>
      </div>
    )
  );
}

function Fixtures({ fixtures = [] }: { fixtures?: FixtureReport[] }) {
  if (fixtures.length === 0) return null;
  return (
    <div className="list section">
      <Fold
        summary={
          <strong>
            Fixtures <span className="tally">{fixtures.length}</span>
          </strong>
        }
      >
        <Table
          rows={fixtures}
          columns={{
            Fixture: ({ fixture }) => <code>{fixture}</code>,
            Account: ({ account }) => account.toUpperCase(),
            Origin: ({ origin }) => origin,
            State: (fixture) => (
              <>
                {fate(fixture)} {fixture.problem}
              </>
            ),
          }}
        />
      </Fold>
    </div>
  );
}

export const guards: KindView<GuardsRun> = {
  unit: report.unit,
  facts: ({ api, url, production, requests }) => [
    ["API", api],
    ["URL", url && (production ? `${url} (production)` : url)],
    ["Requests", requests?.toLocaleString("en-US")],
  ],
  Before: Trouble,
  After: (shown) => (
    <>
      <ProbeGrid {...shown} />
      <Fixtures fixtures={shown.run.details.fixtures} />
    </>
  ),
  Evidence,
  tags: ({ evidence }) => [evidence.exposure?.replace("_", " ")],
};
