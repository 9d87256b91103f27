import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { MustdenyError } from "../core/errors.ts";
import type { Run } from "../core/run.ts";
import { RUN_ID, readRunFile } from "./run-file.ts";
import { findRun, idsStartingWith } from "./runs.ts";
import type { Store } from "./store.ts";

const SHORTEST_ID = 6;

async function storedRun(store: Store, reference: string): Promise<Run> {
  const exact = await findRun(store, reference);
  if (exact) return exact;
  const [id, another] =
    reference.length < SHORTEST_ID ? [] : await idsStartingWith(store, reference);
  if (another)
    throw new MustdenyError("usage", `Several runs have an id that starts ${reference}.`);
  if (!id) {
    throw new MustdenyError("usage", `${reference} is neither a file nor a stored run's id.`, {
      hint: "`mustdeny runs list` shows the stored runs.",
    });
  }
  const run = await findRun(store, id);
  if (!run) throw new MustdenyError("usage", `The run ${id} has not ended yet.`);
  return run;
}

/** The runs that a user means by a file's path, a stored run's id, or the start of an id. */
export async function referencedRuns(reference: string, open: () => Promise<Store>) {
  const isFile = existsSync(reference) || !RUN_ID.test(reference) || /\.json$/i.test(reference);
  return isFile ? readRunFile(resolve(reference)) : [await storedRun(await open(), reference)];
}

/** Of the runs in a baseline, the one to set beside this run: its kind, and its mode if it can. */
export function counterpart(baselines: Run[], run: Pick<Run, "kind" | "mode">): Run | undefined {
  const alike = baselines.filter(({ kind }) => kind === run.kind);
  return alike.find(({ mode }) => mode === run.mode) ?? alike[0];
}
