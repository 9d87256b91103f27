import type { Gap } from "../../src/core/run.ts";
import { gapsByReason } from "../../src/report/findings.ts";
import { Fold } from "../parts/layout.tsx";
import { Paged } from "../parts/paged.tsx";
import { Table } from "../parts/table.tsx";
import { Badge } from "../parts/verdict.tsx";

function GapTable({ gaps }: { gaps: Gap[] }) {
  return (
    <Table<Gap>
      rows={gaps}
      whole
      columns={{
        Target: ({ target }) => target,
        ...(gaps.some(({ probe }) => probe) && { Probe: ({ probe }) => probe ?? "every probe" }),
        ...(gaps.some(({ hint }) => hint) && {
          "To cover it": ({ hint }) => hint && <code>{hint}</code>,
        }),
      }}
    />
  );
}

/** Gaps by their reason, each with the config line that would cover it. */
export function Gaps({ gaps }: { gaps: Gap[] }) {
  const groups = gapsByReason(gaps);
  return (
    <Paged items={groups} size={10} whole>
      {(shown) => (
        <div className="list">
          {shown.map(([reason, alike]) => (
            <Fold
              key={reason}
              open={groups.length === 1}
              summary={
                <>
                  <Badge tone="gap">{alike.length.toLocaleString("en-US")}</Badge>{" "}
                  <span className="what">
                    {alike.length === 1 && <strong>{alike[0]?.target} </strong>}
                    <span>{reason}</span>
                  </span>
                </>
              }
            >
              <GapTable gaps={alike} />
            </Fold>
          ))}
        </div>
      )}
    </Paged>
  );
}
