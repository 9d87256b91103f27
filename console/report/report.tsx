import type { Run } from "../../src/core/run.ts";
import { Brand } from "../parts/brand.tsx";
import { RunCard } from "../run/run-card.tsx";
import { RunView } from "../run/run-view.tsx";
import { runName, standing } from "../run/standing.ts";

export function reportTitle(runs: Run[]): string {
  const projects = new Set(runs.flatMap(({ project }) => project ?? []));
  return [standing(...runs).word, ...projects, "Mustdeny report"].join(" · ");
}

export function Report({ runs }: { runs: Run[] }) {
  const anchored = runs.map((run, index) => ({ run, anchor: `run-${index + 1}` }));
  return (
    <>
      <header className="top">
        <Brand />
        {runs.length > 1 && (
          <nav aria-label="Runs">
            {anchored.map(({ run, anchor }) => (
              <a key={anchor} href={`#${anchor}`}>
                {runName(run)}
              </a>
            ))}
          </nav>
        )}
      </header>
      <main>
        <h1 className={runs.length === 1 ? "unseen" : undefined}>{reportTitle(runs)}</h1>
        {runs.length === 0 && <p className="empty">No run was made, so nothing is proven.</p>}
        {runs.length > 1 && (
          <div className="cards">
            {anchored.map(({ run, anchor }) => (
              <RunCard key={anchor} run={run} href={`#${anchor}`} />
            ))}
          </div>
        )}
        {anchored.map(({ run, anchor }) => (
          <RunView key={anchor} run={run} anchor={anchor} />
        ))}
      </main>
    </>
  );
}
