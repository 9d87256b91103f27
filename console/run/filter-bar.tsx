import { useId, useMemo } from "react";
import type { Run } from "../../src/core/run.ts";
import { count } from "../../src/core/words.ts";
import { Sign, TONES, VERDICTS } from "../parts/verdict.tsx";
import { type Filter, NO_FILTER, narrows } from "./filter.ts";
import { runName } from "./standing.ts";

/** Past this many, as where each case is its own probe, the search box serves better. */
const MOST_PROBES = 30;

interface Props {
  run: Run;
  filter: Filter;
  left: { results: unknown[]; gaps: unknown[] };
  onChange(filter: Filter): void;
}

export function FilterBar({ run, filter, left, onChange }: Props) {
  const group = useId();
  const probes = useMemo(
    () => [...new Set([...run.results, ...run.coverage.gaps].flatMap(({ probe }) => probe ?? []))],
    [run],
  );
  return (
    <div className="filters">
      <input
        type="search"
        aria-label={`Search ${runName(run)} results`}
        placeholder="Search results"
        value={filter.text}
        onChange={(event) => onChange({ ...filter, text: event.target.value })}
      />
      <fieldset className="choices" aria-label="Verdict">
        {(["", ...VERDICTS, "gap"] as const).map((verdict) => (
          <label key={verdict}>
            <input
              type="radio"
              name={group}
              checked={filter.verdict === verdict}
              onChange={() => onChange({ ...filter, verdict })}
            />
            {verdict && <Sign tone={verdict} />}
            {verdict ? TONES[verdict].word : "All"}
          </label>
        ))}
      </fieldset>
      {probes.length > 1 && probes.length <= MOST_PROBES && (
        <select
          aria-label="Probe"
          value={filter.probe}
          onChange={(event) => onChange({ ...filter, probe: event.target.value })}
        >
          <option value="">Every probe</option>
          {probes.sort().map((probe) => (
            <option key={probe} value={probe}>
              {probe}
            </option>
          ))}
        </select>
      )}
      <output className="note">
        {narrows(filter) &&
          `${count(left.results.length, "result")}, ${count(left.gaps.length, "gap")}`}
      </output>
      {narrows(filter) && (
        <button type="button" onClick={() => onChange(NO_FILTER)}>
          Clear
        </button>
      )}
    </div>
  );
}
