import { resolve } from "node:path";
import { MustdenyError } from "../../core/errors.ts";
import { suggest } from "../../core/words.ts";
import type { PolicyOptions } from "../options.ts";
import { FORMATS, type FormatName } from "../replay/formats/index.ts";
import { listLogs, resolveWindow } from "../replay/job.ts";
import type { Setup } from "../setup.ts";
import type { LogSource } from "./shards.ts";

function formatNamed(name: string | undefined): FormatName | undefined {
  if (name === undefined || Object.hasOwn(FORMATS, name)) return name as FormatName | undefined;
  const hint = suggest(name, Object.keys(FORMATS));
  throw new MustdenyError("usage", `There is no log format named "${name}".`, { hint });
}

/** The config's replay settings with the flags laid over them; nothing if neither names a log. */
export function logSource(
  { project, config }: Setup,
  options: PolicyOptions,
): LogSource | undefined {
  const settings = config.replay;
  const paths = options.logs?.map((path) => resolve(path)) ?? settings?.logs?.map(project.resolve);
  if (!paths?.length) return undefined;
  return {
    files: listLogs(paths),
    format: formatNamed(options.logFormat) ?? settings?.format,
    fields: settings?.fields,
    filter: options.filter ?? settings?.filter,
    window: resolveWindow(options.since ?? settings?.since, options.until ?? settings?.until),
  };
}
