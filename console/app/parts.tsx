import { type ReactNode, use } from "react";
import type { EnvironmentView, RunEntry } from "../../src/core/api.ts";
import { count } from "../../src/core/words.ts";
import { Notice } from "../parts/layout.tsx";
import { Badge } from "../parts/verdict.tsx";
import { STANDINGS } from "../run/standing.ts";
import { type Asked, Current } from "./api.ts";
import { href, type Route } from "./route.ts";

export function Failure({ error }: { error: string | undefined }) {
  return (
    error && (
      <div role="alert">
        <Notice tone="fail">{error}</Notice>
      </div>
    )
  );
}

interface LoadedProps<T> {
  asked: Asked<T>;
  /** The page's heading until there is data, where the children bring their own. */
  title?: string;
  children(data: T): ReactNode;
}

export function Loaded<T>({ asked, title, children }: LoadedProps<T>) {
  const { data, error } = asked;
  return (
    <>
      {title && data === undefined && error && <Heading title={title} />}
      <Failure error={error} />
      {data === undefined ? !error && <output className="note">Loading…</output> : children(data)}
    </>
  );
}

/** A page's title, in the tab too, with its controls beside it. */
export function Heading({ title, children }: { title: string; children?: ReactNode }) {
  const { project } = use(Current);
  return (
    <div className="spread heading">
      <title>{[...new Set([title, project, "Mustdeny"])].filter(Boolean).join(" · ")}</title>
      <h1>{title}</h1>
      {children && <div className="actions">{children}</div>}
    </div>
  );
}

/** A link within the current project. */
export function Link({ to, children }: { to: Route; children: ReactNode }) {
  return <a href={href({ project: use(Current).project, ...to })}>{children}</a>;
}

interface ChoiceProps {
  label: string;
  value: string;
  options: (readonly [value: string, text: string])[];
  onChange(value: string): void;
}

export function Choice({ label, value, options, onChange }: ChoiceProps) {
  return (
    <label className="note">
      {label}{" "}
      <select value={value} onChange={(event) => onChange(event.target.value)}>
        {options.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

export function environmentName(name: string | undefined): string {
  return name || "Default environment";
}

export function environmentOptions(environments: EnvironmentView[]) {
  return environments.map(({ name = "" }) => [name, environmentName(name)] as const);
}

export function Status({ entry: { status, exitCode } }: { entry: RunEntry }) {
  if (exitCode === undefined) return <span className="tag">{status}</span>;
  const { tone, word } = STANDINGS[exitCode];
  return <Badge tone={tone}>{status === "interrupted" ? "Interrupted" : word}</Badge>;
}

/** What differs from the run before, as a link to the comparison. */
export function ChangesLink({ entry: { id, status, changes } }: { entry: RunEntry }) {
  if (!changes) return null;
  const { newFailures, lostCoverage, newlyInconclusive, fixed, baselineId } = changes;
  const words = [
    newFailures && count(newFailures, "new failure"),
    lostCoverage && count(lostCoverage, "new gap"),
    newlyInconclusive && `${newlyInconclusive} newly inconclusive`,
    fixed && `${fixed} fixed`,
  ].filter(Boolean);
  // An interrupted run cannot show that nothing changed.
  if (words.length === 0) return status === "complete" && <span className="note">No change</span>;
  return (
    <span className="changes">
      {newFailures + lostCoverage > 0 && <Badge tone="fail">Regression</Badge>}{" "}
      <Link to={{ page: "compare", run: id, baseline: baselineId }}>{words.join(", ")}</Link>
    </span>
  );
}
