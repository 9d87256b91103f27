import { KINDS, type KindName, type Run } from "../../core/run.ts";
import type { KindReport } from "../blocks.ts";

const plain: KindReport = { unit: () => "target", blocks: () => [] };
const load = (kind: string) =>
  import(`./${kind}.js`).then(
    ({ report }) => report,
    () => plain,
  );

export const kindReports = Object.fromEntries(
  await Promise.all(KINDS.map(async (kind) => [kind, await load(kind)])),
) as Record<KindName, KindReport>;

/** A run that never started has no details to tell of. */
export function kindBlocks(run: Run, medium: "terminal" | "document") {
  return Object.keys(run.details).length > 0 ? kindReports[run.kind].blocks(run, medium) : [];
}
