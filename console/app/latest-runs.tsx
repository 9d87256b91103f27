import { use } from "react";
import type { EnvironmentView, ProjectView, RunEntry } from "../../src/core/api.ts";
import type { KindName } from "../../src/core/run.ts";
import { Time } from "../parts/text.tsx";
import { Counts, Meter, VERDICTS } from "../parts/verdict.tsx";
import { KIND_WORDS, runName } from "../run/standing.ts";
import { Current, call, useAction } from "./api.ts";
import { ChangesLink, environmentName, Failure, Link, Status } from "./parts.tsx";
import { go } from "./route.ts";

export function mayRun({ key }: ProjectView): boolean {
  return key.scopes.includes("reliability:run");
}

function Start({ kind, environment }: { kind: KindName; environment: EnvironmentView }) {
  const { project, key } = use(Current);
  const { error, attempt } = useAction();
  const start = async () => {
    const live = kind === "guards" && environment.production;
    if (live && !confirm(`This sends probes to production: ${environment.url}`)) return;
    const body = JSON.stringify({ kind, environment: environment.name });
    const { id } = await (await call(key, "runs", { method: "POST", body })).json();
    go({ project, page: "run", run: id });
  };
  return (
    <>
      <button type="button" onClick={() => attempt(start)}>
        Run now
        <span className="unseen">
          : {KIND_WORDS[kind].name}, {environmentName(environment.name)}
        </span>
      </button>
      <Failure error={error} />
    </>
  );
}

function Latest({ entry }: { entry: RunEntry }) {
  const { summary } = entry;
  return (
    <>
      <span className="spread">
        <strong>
          <Link to={{ page: "run", run: entry.id }}>{runName(entry)}</Link>
        </strong>
        <Status entry={entry} />
      </span>
      {summary && (
        <>
          <Meter parts={VERDICTS.map((verdict) => [verdict, summary[verdict]])} />
          <Counts summary={summary} />
        </>
      )}
      <ChangesLink entry={entry} />
    </>
  );
}

interface Props {
  project: ProjectView;
  environment: EnvironmentView;
}

/** A card for each kind: how its newest run ended, and a way to start another. */
export function LatestRuns({ project, environment }: Props) {
  const kinds = new Set([...environment.kinds, ...environment.latest.map(({ kind }) => kind)]);
  if (kinds.size === 0) return <p className="empty">No kind of run is configured here.</p>;
  return (
    <div className="cards latest">
      {[...kinds].map((kind) => {
        const entry = environment.latest.find((latest) => latest.kind === kind);
        return (
          <div key={kind} className="card">
            {entry ? <Latest entry={entry} /> : <strong>{KIND_WORDS[kind].name}</strong>}
            <div className="spread">
              <span className="note">{entry ? <Time at={entry.startedAt} /> : "Never run"}</span>
              {mayRun(project) && environment.kinds.includes(kind) && (
                <Start kind={kind} environment={environment} />
              )}
            </div>
          </div>
        );
      })}
    </div>
  );
}
