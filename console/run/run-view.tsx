import { type ReactNode, use, useDeferredValue, useMemo, useState } from "react";
import type { Result, Run } from "../../src/core/run.ts";
import { viewOf } from "../kinds/index.ts";
import { Drawer, Fold, Section } from "../parts/layout.tsx";
import { Scripted } from "../parts/scripted.ts";
import { Table } from "../parts/table.tsx";
import { Badge, toneOf } from "../parts/verdict.tsx";
import { ComparisonView } from "./comparison.tsx";
import { applyFilter, NO_FILTER, narrows } from "./filter.ts";
import { FilterBar } from "./filter-bar.tsx";
import { Findings } from "./findings.tsx";
import { Gaps } from "./gaps.tsx";
import { ResultDetail } from "./result-detail.tsx";
import { ResultLink, Select, type Selection } from "./selection.tsx";
import { RunSummary } from "./summary.tsx";

interface Props {
  run: Run;
  anchor?: string;
  /** Draws a result's earlier verdicts, which only the console has. */
  history?(result: Result): ReactNode;
}

function Selected({ run, history, selection }: Props & { selection: Selection }) {
  return (
    <>
      {selection.results.map((result) => (
        <section key={result.id} className="stack">
          <h3>
            <Badge tone={toneOf(result)} /> {result.probe}
          </h3>
          <ResultDetail run={run} result={result} />
          {history?.(result)}
        </section>
      ))}
      {Boolean(selection.gaps?.length) && (
        <Section title="Not probed">
          <Gaps gaps={selection.gaps ?? []} />
        </Section>
      )}
    </>
  );
}

function AllResults({ results, open }: { results: Result[]; open: boolean }) {
  return (
    <div className="list section">
      <Fold
        key={String(open)}
        open={open}
        summary={
          <strong>
            All results <span className="tally">{results.length.toLocaleString("en-US")}</span>
          </strong>
        }
      >
        <Table
          rows={results}
          size={50}
          columns={{
            Verdict: (result) => <Badge tone={toneOf(result)} />,
            Target: (result) => <ResultLink result={result} />,
            Probe: ({ probe }) => <code>{probe}</code>,
            Got: ({ actual }) => actual,
          }}
        />
      </Fold>
    </div>
  );
}

/** One run, as both the report and the console show it. */
export function RunView({ run, anchor, history }: Props) {
  const [typed, setFilter] = useState(NO_FILTER);
  const [selection, select] = useState<Selection>();
  const filter = useDeferredValue(typed);
  const left = useMemo(() => applyFilter(filter, run.results, run.coverage.gaps), [filter, run]);
  const { Before, After } = viewOf(run);
  const filtered = narrows(filter);
  // Kept apart from the selection, so that opening a cell does not draw the whole grid again.
  const body = useMemo(
    () => (
      <>
        {Before && <Before run={run} {...left} />}
        <Findings run={run} results={left.results} />
        {After && <After run={run} {...left} />}
        {left.gaps.length > 0 && (
          <Section
            title="Coverage gaps"
            count={left.gaps.length}
            note="What was not probed, and why. This run says nothing about these."
          >
            <Gaps gaps={left.gaps} />
          </Section>
        )}
        {left.results.length > 0 && <AllResults results={left.results} open={filtered} />}
        {filtered && left.results.length + left.gaps.length === 0 && (
          <p className="empty">Nothing matches the filter.</p>
        )}
      </>
    ),
    [run, left, filtered, Before, After],
  );
  return (
    <Select value={select}>
      <article className="run" id={anchor}>
        <RunSummary run={run} />
        {run.baseline && (
          <Section title="Against the baseline" note={`Compared with ${run.baseline.baselineId}.`}>
            <ComparisonView comparison={run.baseline} results={run.results} />
          </Section>
        )}
        {use(Scripted) && <FilterBar run={run} filter={typed} left={left} onChange={setFilter} />}
        {body}
        {selection && (
          <Drawer title={selection.title} onClose={() => select(undefined)}>
            <Selected run={run} history={history} selection={selection} />
          </Drawer>
        )}
      </article>
    </Select>
  );
}
