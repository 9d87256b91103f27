import { use } from "react";
import type { TrendPoint } from "../../src/core/api.ts";
import { Time } from "../parts/text.tsx";
import { Current } from "./api.ts";
import { href } from "./route.ts";

export interface Series {
  title: string;
  /** Absent for a run that did not measure it. */
  value(run: TrendPoint): number | undefined;
  format(value: number): string;
  /** The top of the scale, where there is a natural one. */
  top?: number;
}

/** A round number, half of which is whole, at or above this one. */
function roundUp(value: number): number {
  const step = Math.max(2, 10 ** Math.floor(Math.log10(Math.max(1, value))));
  return Math.max(1, Math.ceil(value / step)) * step;
}

/** One measure over the runs, from zero. The page has the same figures as a table. */
export function Chart({ series, runs }: { series: Series; runs: TrendPoint[] }) {
  const { project } = use(Current);
  const measured = runs.flatMap((run, at) => {
    const value = series.value(run);
    return value === undefined ? [] : { run, value, across: at / (runs.length - 1) || 0 };
  });
  const [first, last] = [runs[0], runs.at(-1)];
  const newest = measured.at(-1);
  if (!newest || !first || !last) return null;
  const top = series.top ?? roundUp(Math.max(...measured.map(({ value }) => value)));
  const down = (value: number) => `${100 - (value / top) * 100}%`;
  const points = measured.map((one) => ({ ...one, x: `${one.across * 100}%`, y: down(one.value) }));
  return (
    <figure className="card chart">
      <figcaption className="spread">
        <strong>{series.title}</strong> <b className="figure">{series.format(newest.value)}</b>
      </figcaption>
      <svg aria-hidden="true">
        {[0, top / 2, top].map((tick) => (
          <g key={tick} className="tick">
            <line x1="0" x2="100%" y1={down(tick)} y2={down(tick)} />
            <text x="-10" y={down(tick)}>
              {series.format(tick)}
            </text>
          </g>
        ))}
        {points.slice(1).map(({ run, x, y }, at) => (
          <line key={run.runId} x1={points[at]?.x} y1={points[at]?.y} x2={x} y2={y} />
        ))}
        {points.map(({ run, value, x, y }) => (
          <a key={run.runId} href={href({ project, page: "run", run: run.runId })} tabIndex={-1}>
            <title>{`${series.format(value)}, ${new Date(run.startedAt).toLocaleString()}`}</title>
            <circle cx={x} cy={y} r={runs.length > 15 ? 2 : 3.5} />
          </a>
        ))}
      </svg>
      <p className="spread note">
        <Time at={first.startedAt} /> {last !== first && <Time at={last.startedAt} />}
      </p>
    </figure>
  );
}
