import { type ReactNode, useState } from "react";
import type { Result, Run } from "../../src/core/run.ts";
import { Drawer, Section } from "../parts/layout.tsx";
import { Badge, toneOf } from "../parts/verdict.tsx";
import { Gaps } from "./gaps.tsx";
import { ResultDetail } from "./result-detail.tsx";
import { Select, type Selection } from "./selection.tsx";

/** Draws a result's earlier verdicts, which only the console has. */
export type HistoryView = (props: { run: Run; result: Result }) => ReactNode;

interface Props {
  run: Run;
  History?: HistoryView;
  children: ReactNode;
}

/** Lets whatever is inside it open a panel with the evidence of this run's results. */
export function EvidenceDrawer({ run, History, children }: Props) {
  const [selection, select] = useState<Selection>();
  return (
    <Select value={select}>
      {children}
      {selection && (
        <Drawer title={selection.title} onClose={() => select(undefined)}>
          {selection.results.map((result) => (
            <section key={result.id} className="stack">
              <h3>
                <Badge tone={toneOf(result)} /> {result.probe}
              </h3>
              <ResultDetail run={run} result={result} />
              {History && <History run={run} result={result} />}
            </section>
          ))}
          {Boolean(selection.gaps?.length) && (
            <Section title="Not probed">
              <Gaps gaps={selection.gaps ?? []} />
            </Section>
          )}
        </Drawer>
      )}
    </Select>
  );
}
