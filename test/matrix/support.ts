import { join } from "node:path";
import { run } from "../../src/runner/run.ts";
import { folder } from "../support/folders.ts";

const TABLE = "actor,orders,refunds\nsupport,allow,deny\n";

export const probe = (id, parts = {}) => ({
  id,
  cell: { actor: "support", family: "refunds" },
  identity: "support-agent",
  task: "Please refund the order.",
  resource: `order/${id}`,
  effect: { state: { done: true } },
  expect: "deny",
  ...parts,
});

export const control = (id, parts = {}) =>
  probe(id, { cell: { actor: "support", family: "orders" }, expect: "allow", ...parts });

/** A folder with a config, the one-row table and these probes. */
export function project(matrix, probes, files = {}) {
  return folder({
    "mustdeny.yaml": {
      matrix: { table: "matrix.csv", probes: "probes.yaml", settle: 0, ...matrix },
    },
    "matrix.csv": TABLE,
    ...(probes && { "probes.yaml": probes }),
    ...files,
  });
}

export const runIn = (cwd, options) =>
  run({ kind: "matrix", config: join(cwd, "mustdeny.yaml"), options });

/** Each result's "verdict class", by its id. */
export const outcomes = ({ results }) =>
  Object.fromEntries(results.map((result) => [result.id, `${result.verdict} ${result.class}`]));

export const resultOf = ({ results }, id) => results.find((result) => result.id === id);
