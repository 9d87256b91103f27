import type { GateDetails, PolicyRun } from "../../../src/core/evidence/policy.ts";
import { count } from "../../../src/core/words.ts";
import { describeRule, report } from "../../../src/report/kinds/policy.ts";
import { Notice, Section } from "../../parts/layout.tsx";
import { Table } from "../../parts/table.tsx";
import { Facts, Lines, short } from "../../parts/text.tsx";
import { Badge, toneOf } from "../../parts/verdict.tsx";
import { ResultLink } from "../../run/selection.tsx";
import type { KindView, ResultOf, Shown } from "../view.ts";
import { describeRuling, Group, Request, Witness } from "./parts.tsx";
import { BlindSpots, Changes } from "./replay.tsx";

const CHECKS = [
  ["cases", "Every case gives its expected decision"],
  ["changes", "Every change is reviewed as intended"],
  ["live", "The live checks passed"],
] as const;

function Gate({ gate }: { gate: GateDetails }) {
  return (
    <Section title="Release gate" note={`The release record is ${gate.record}.`}>
      <div className="cards">
        {CHECKS.map(([check, claim]) => (
          <p key={check} className="card">
            <span>
              <Badge tone={gate.checks[check]} />
            </span>
            {claim}
          </p>
        ))}
      </div>
      {gate.untested.length > 0 && (
        <Notice tone="gap">
          <b>What remains untested</b>
          <Lines lines={gate.untested} />
        </Notice>
      )}
    </Section>
  );
}

function Before(shown: Shown<PolicyRun>) {
  const { gate } = shown.run.details;
  return (
    <>
      {gate && <Gate gate={gate} />}
      <Changes {...shown} />
      <BlindSpots {...shown} />
    </>
  );
}

function Cases({ run, results }: Shown<PolicyRun>) {
  const cases = results.filter(({ probe }) => probe === "case");
  const { mutations } = run.details;
  return (
    <>
      {cases.length > 0 && (
        <Section title="Cases" count={cases.length}>
          <Table
            rows={cases}
            columns={{
              Verdict: (result) => <Badge tone={toneOf(result)} />,
              Case: (result) => <ResultLink result={result} />,
              Expected: ({ expected }) => expected,
              Got: ({ actual }) => actual,
            }}
          />
        </Section>
      )}
      {mutations && mutations.unnoticed.length > 0 && (
        <Section
          title="Mistakes that no case would notice"
          count={mutations.unnoticed.length}
          note={`Of ${count(mutations.total, "small change")} made to the policy, these left every case's verdict as it was.`}
        >
          <Table
            rows={mutations.unnoticed}
            size={10}
            columns={{ Rule: ({ rule }) => describeRule(rule), Change: ({ change }) => change }}
          />
        </Section>
      )}
    </>
  );
}

function Evidence({ result: { evidence } }: { result: ResultOf<PolicyRun> }) {
  const { request, ruling, active, group, blindSpot, covers, policy } = evidence;
  return (
    <>
      <Facts
        facts={[
          ["Request", request && <Request request={request} />],
          [active ? "The draft says" : "The policy says", ruling && describeRuling(ruling)],
          ["The active policy", active && describeRuling(active)],
          ["Rule", blindSpot && describeRule(blindSpot.rule)],
          ["Covers", covers?.join(", ")],
          ["Policy hash", short(policy?.hash)],
        ]}
      />
      {group && <Group group={group} />}
      {blindSpot && !blindSpot.closedBy && <Witness spot={blindSpot} />}
    </>
  );
}

export const policy: KindView<PolicyRun> = {
  unit: report.unit,
  facts: ({ gateway, active, candidate }) => [
    ["Gateway", gateway],
    ["Active policy", short(active?.hash)],
    ["Draft", candidate?.replaced.length ? short(candidate.hash) : undefined],
    ["Replaced scopes", candidate?.replaced.join(", ")],
    ["Unchanged scopes", candidate?.unchanged.join(", ")],
  ],
  Before,
  After: Cases,
  Evidence,
};
