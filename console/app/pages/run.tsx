import { use, useReducer } from "react";
import type { PendingRun } from "../../../src/core/api.ts";
import type { Run } from "../../../src/core/run.ts";
import { RunView } from "../../run/run-view.tsx";
import { Current, call, runPath, useAction, useApi } from "../api.ts";
import { ResultHistory } from "../history.tsx";
import { mayRun } from "../latest-runs.tsx";
import { isPending, LiveRun } from "../live-run.tsx";
import { Failure, Heading, Link, Loaded } from "../parts.tsx";
import type { PageProps } from "./page.ts";

const REPORTS = { html: "HTML", md: "Markdown", json: "JSON", sarif: "SARIF", xml: "JUnit" };

function Downloads({ run }: { run: Run }) {
  const { key } = use(Current);
  const { error, attempt } = useAction();
  const download = async (format: string) => {
    const response = await call(key, runPath(run.id, `/report?format=${format}`));
    const link = document.createElement("a");
    link.href = URL.createObjectURL(await response.blob());
    link.download = `mustdeny-${run.kind}-${run.id}.${format}`;
    link.click();
    URL.revokeObjectURL(link.href);
  };
  return (
    <div className="actions note">
      Download
      {Object.entries(REPORTS).map(([format, name]) => (
        <button
          key={format}
          type="button"
          className="link"
          onClick={() => attempt(() => download(format))}
        >
          {name}
        </button>
      ))}
      <Failure error={error} />
    </div>
  );
}

function EndedRun({ run }: { run: Run }) {
  const { id, kind, mode = "", environment = "" } = run;
  return (
    <>
      <div className="unseen">
        <Heading title={`Run ${id}`} />
      </div>
      <div className="spread toolbar">
        <span className="actions">
          <Link to={{ page: "compare", run: id }}>Compare with the run before</Link>
          <Link to={{ page: "trends", kind, environment, mode }}>Trends of this kind</Link>
        </span>
        <Downloads run={run} />
      </div>
      <RunView run={run} History={ResultHistory} />
    </>
  );
}

function Fetched({ project, route, onEnd }: PageProps & { onEnd(): void }) {
  const asked = useApi<Run | PendingRun>(runPath(route.run ?? ""));
  return (
    <Loaded asked={asked} title="Run">
      {(run) =>
        isPending(run) ? (
          <LiveRun run={run} mayCancel={mayRun(project)} onEnd={onEnd} />
        ) : (
          <EndedRun run={run} />
        )
      }
    </Loaded>
  );
}

export function RunPage(props: PageProps) {
  const [fetches, fetchAgain] = useReducer((n) => n + 1, 1);
  // The new key fetches the run again, now with its results.
  return <Fetched key={fetches} {...props} onEnd={fetchAgain} />;
}
