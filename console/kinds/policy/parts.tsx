import { formatLocation } from "../../../src/core/errors.ts";
import type {
  BlindSpot,
  EventGroup,
  PolicyRequest,
  Ruling,
} from "../../../src/core/evidence/policy.ts";
import { caseYaml, describeRule } from "../../../src/report/kinds/policy.ts";
import { Table } from "../../parts/table.tsx";
import { Facts, Snippet } from "../../parts/text.tsx";
import { Badge } from "../../parts/verdict.tsx";

export function describeRuling({ decision, rules, errors, warnings }: Ruling): string {
  const by = rules.map(describeRule).join(", ") || "default, since no permit matched";
  return [
    `${decision}, by ${by}`,
    ...errors.map(({ rule, message }) => `Skipped on an error: ${describeRule(rule)}: ${message}`),
    ...warnings,
  ].join("\n");
}

export function Request({ request }: { request: PolicyRequest }) {
  const { principal, action, resource, context, arguments: args, claims } = request;
  const more = Object.entries({ context, arguments: args, claims })
    .filter(([, value]) => Object.keys(value ?? {}).length > 0)
    .map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  return <code>{[`${principal} ${action} ${resource}`, ...more].join("\n")}</code>;
}

export function ReviewBadge({ group: { review, lapsed } }: { group: EventGroup }) {
  if (lapsed) return <Badge tone="fail">Review lapsed</Badge>;
  if (!review) return <Badge tone="fail">Not reviewed</Badge>;
  return review.intended ? (
    <Badge tone="pass">Intended</Badge>
  ) : (
    <Badge tone="fail">Unintended</Badge>
  );
}

export function Group({ group }: { group: EventGroup }) {
  const { review, rules, examples } = group;
  return (
    <>
      <Facts
        facts={[
          ["Rules", rules.map(describeRule).join("\n")],
          [
            "Review",
            <>
              <ReviewBadge group={group} /> {review && `${review.approver}: ${review.reason}`}
            </>,
          ],
        ]}
      />
      <Table
        rows={examples}
        columns={{
          "In the log": ({ location, time, correlationId }) => (
            <>
              {formatLocation(location)}{" "}
              <p className="note">
                {time} {correlationId}
              </p>
            </>
          ),
          Example: ({ request, problem }) => (request ? <Request request={request} /> : problem),
        }}
      />
    </>
  );
}

export function Witness({ spot: { witness } }: { spot: BlindSpot }) {
  if (!witness) return <p>No request that this rule decides was found. Write a case for it.</p>;
  return <Snippet label="Witness, ready to paste as a case" text={caseYaml(witness)} />;
}
