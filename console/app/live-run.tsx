import { createParser } from "eventsource-parser";
import { use, useEffect, useState } from "react";
import type { PendingRun, RunEvent } from "../../src/core/api.ts";
import { Current, call, runPath, useAction } from "./api.ts";
import { Failure, Heading } from "./parts.tsx";

const RECONNECT_MS = 2000;

export function isPending<T extends Pick<RunEvent, "status">>(run: T): run is T & PendingRun {
  return run.status === "queued" || run.status === "running";
}

/** EventSource cannot send a key, so the stream is read by hand. */
async function listen(response: Response, onEvent: (event: RunEvent) => void): Promise<void> {
  const parser = createParser({ onEvent: ({ data }) => data && onEvent(JSON.parse(data)) });
  await response.body
    ?.pipeThrough(new TextDecoderStream())
    .pipeTo(new WritableStream({ write: (text) => parser.feed(text) }));
}

/** A run's newest event. A broken stream is opened again, so a restarted server is picked up. */
function useEvents(run: PendingRun): RunEvent & { lost?: boolean } {
  const { key } = use(Current);
  const [event, setEvent] = useState<RunEvent & { lost?: boolean }>(run);
  useEffect(() => {
    const stop = new AbortController();
    const follow = async () => {
      while (!stop.signal.aborted) {
        await call(key, runPath(run.id, "/events"), { signal: stop.signal })
          .then((response) => listen(response, setEvent))
          .catch(() => stop.signal.aborted || setEvent((last) => ({ ...last, lost: true })));
        await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
      }
    };
    follow();
    return () => stop.abort();
  }, [key, run.id]);
  return event;
}

interface Props {
  run: PendingRun;
  mayCancel: boolean;
  onEnd(): void;
}

export function LiveRun({ run, mayCancel, onEnd }: Props) {
  const { key } = use(Current);
  const event = useEvents(run);
  const { error, attempt } = useAction();
  const [cancelled, setCancelled] = useState(false);
  const ended = !isPending(event);
  useEffect(() => {
    if (ended) onEnd();
  }, [ended, onEnd]);
  const cancel = () =>
    call(key, runPath(run.id, "/cancel"), { method: "POST" }).then(() => setCancelled(true));

  const { status, progress, lost } = event;
  const numbers = [progress?.done, progress?.total].flatMap(
    (n) => n?.toLocaleString("en-US") ?? [],
  );
  const waiting = status === "queued" ? "waiting for its turn" : "starting";
  return (
    <>
      <Heading title={status === "queued" ? "Queued" : "Running"}>
        {mayCancel && (
          <button type="button" aria-disabled={cancelled} onClick={() => attempt(cancel)}>
            {cancelled ? "Stopping and cleaning up…" : "Cancel the run"}
          </button>
        )}
      </Heading>
      <div className="card">
        <p className="spread">
          <output className="phase">{progress?.phase ?? waiting}</output>
          <span>{numbers.join(" of ")}</span>
        </p>
        <progress
          aria-label="Progress"
          max={progress?.total}
          value={progress?.total ? progress.done : undefined}
        />
        <p className="note">Run {run.id}. Its findings appear here when it ends.</p>
        <Failure error={lost ? "The connection to the server was lost. Trying again." : error} />
      </div>
    </>
  );
}
