import { appendFileSync, mkdirSync, readdirSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeError, MustdenyError } from "../core/errors.ts";
import { suggest } from "../core/words.ts";
import { readText, systemReason } from "../project/files.ts";
import { FAULTS, type Fault } from "./api/faults.ts";
import { startSampleApi } from "./api/index.ts";
import { writeSampleProject } from "./api/project.ts";

export const FAULTS_FILE = "faults.txt";
const SCHEDULE = `schedules:\n  - cron: "*/30 * * * * *"\n`;
/** An editor empties or moves the file before it writes it. */
const SETTLE_MS = 50;

const isFault = (name: string): name is Fault => Object.hasOwn(FAULTS, name);

function menu(): string {
  const lines = Object.entries(FAULTS).map(
    ([name, { probe, target }]) => `# ${name.padEnd(31)} # ${probe}: ${target}\n`,
  );
  return `# Uncomment a line and save, and the sample API has that fault.\n${lines.join("")}`;
}

function readFaults(file: string): Fault[] {
  const names = readText(file)
    .replace(/#.*/g, "")
    .split(/[\s,]+/)
    .filter(Boolean);
  const unknown = names.find((name) => !isFault(name));
  if (unknown === undefined) return names.filter(isFault);
  throw new MustdenyError("usage", `There is no fault "${unknown}", so nothing was switched.`, {
    location: { file },
    hint: suggest(unknown, Object.keys(FAULTS)),
  });
}

function makeFolder(directory: string, faultsFile: string): void {
  try {
    mkdirSync(directory, { recursive: true });
    if (readdirSync(directory).length > 0) throw new Error("it is not empty");
    writeFileSync(faultsFile, menu());
  } catch (cause) {
    const message = `Cannot put the sample project in ${directory}: ${systemReason(cause)}.`;
    throw new MustdenyError("usage", message, { hint: "Name a new folder." });
  }
}

/**
 * Starts the sample API, mended, and writes a scheduled project for it in a new folder. Until it
 * is stopped, the API has the faults that the folder's faults file names.
 */
export async function startLiveSample(directory: string, tell: (news: string) => void) {
  const file = join(directory, FAULTS_FILE);
  makeFolder(directory, file);
  const api = await startSampleApi({ https: true });
  appendFileSync(writeSampleProject(api, directory), SCHEDULE);

  function switchFaults(): void {
    try {
      const faults = readFaults(file);
      api.setFaults(faults);
      tell(`Faults: ${faults.join(", ") || "none"}.`);
    } catch (error) {
      tell(describeError(error));
    }
  }
  let timer: NodeJS.Timeout | undefined;
  const watcher = watch(directory, (_, name) => {
    if (name !== FAULTS_FILE) return;
    clearTimeout(timer);
    timer = setTimeout(switchFaults, SETTLE_MS);
  });
  return {
    url: api.url,
    stop() {
      watcher.close();
      clearTimeout(timer);
      return api.close();
    },
  };
}
