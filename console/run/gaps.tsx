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

function Single({ gap: { target, probe, reason, hint } }: { gap: Gap }) {
  return (
    <div className="row">
      <Badge tone="gap">1</Badge>{" "}
      <span className="what">
        <span>{reason}</span>{" "}
        <span className="note">
          <strong>{target}</strong> {probe && <code>{probe}</code>}
        </span>{" "}
        {hint && (
          <span className="note">
            To cover it: <code>{hint}</code>
          </span>
        )}
      </span>
    </div>
  );
}

/** Gaps by their reason, each with the config line that would cover it. */
export function Gaps({ gaps }: { gaps: Gap[] }) {
  const groups = gapsByReason(gaps);
  return (
    <Paged items={groups} size={10} whole>
      {(shown) => (
        <div className="list">
          {shown.map(([reason, alike]) =>
            alike[0] && alike.length === 1 ? (
              <Single key={reason} gap={alike[0]} />
            ) : (
              <Fold
                key={reason}
                open={groups.length === 1}
                summary={
                  <>
                    <Badge tone="gap">{alike.length.toLocaleString("en-US")}</Badge>{" "}
                    <span className="what">{reason}</span>
                  </>
                }
              >
                <GapTable gaps={alike} />
              </Fold>
            ),
          )}
        </div>
      )}
    </Paged>
  );
}
