import type { AuditEntry } from "../../../src/core/api.ts";
import { Table } from "../../parts/table.tsx";
import { Time } from "../../parts/text.tsx";
import { Pager } from "../pager.tsx";
import { Heading, Link } from "../parts.tsx";

const ACTIONS = {
  "run.start": "Started a run",
  "run.cancel": "Cancelled a run",
  "key.create": "Made a key",
  "key.revoke": "Revoked a key",
};

export function Audit() {
  return (
    <>
      <Heading title="Audit log" />
      <Pager<AuditEntry> path="audit">
        {(entries) => (
          <Table
            rows={entries}
            columns={{
              When: ({ at }) => <Time at={at} />,
              Who: ({ actor }) => actor,
              What: ({ action }) => ACTIONS[action],
              Which: ({ action, subject }) =>
                action.startsWith("run.") ? (
                  <Link to={{ page: "run", run: subject }}>{subject}</Link>
                ) : (
                  subject
                ),
              Detail: ({ detail }) => detail,
            }}
          />
        )}
      </Pager>
    </>
  );
}
