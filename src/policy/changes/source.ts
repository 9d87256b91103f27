import { resolve } from "node:path";
import { emptySource } from "../../project/source.ts";
import { validate } from "../../project/validate.ts";
import type { PolicyOptions } from "../options.ts";
import { listLogs, resolveWindow } from "../replay/job.ts";
import { replaySettings } from "../replay/settings.ts";
import type { Setup } from "../setup.ts";
import type { LogSource } from "./shards.ts";

/** The config's replay settings with the flags laid over them; nothing if neither names a log. */
export function logSource(
  { project, config }: Setup,
  options: PolicyOptions,
): LogSource | undefined {
  const { logFormat: format, since, until, filter } = options;
  const data = { format, since, until, filter };
  const flags = validate(replaySettings, { ...emptySource("flags"), data }, { code: "usage" });
  const settings = config.replay;
  const paths = options.logs?.map((path) => resolve(path)) ?? settings?.logs?.map(project.resolve);
  if (!paths?.length) return undefined;
  return {
    files: listLogs(paths),
    format: format === undefined ? settings?.format : flags.format,
    fields: settings?.fields,
    filter: flags.filter ?? settings?.filter,
    window: resolveWindow(flags.since ?? settings?.since, flags.until ?? settings?.until),
  };
}
