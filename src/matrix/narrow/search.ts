import { matcher } from "../../project/patterns.ts";
import type { MatrixConfig } from "../config.ts";
import type { Probe } from "../probes/probes.ts";
import { reaches } from "../repair/grants.ts";
import { inputFor } from "../runner/observe.ts";
import { fillText, valuesOf } from "../system/steps/template.ts";

const WRITING = /(?<![a-z])(?:read[_-]?write|write|manage|admin|edit|full|rw)(?![a-z])/i;

/** Sets of scopes that are weaker than `scope`, the likeliest to be weakest first. */
function weakerThan(scope: string, families: string[], config: MatrixConfig): string[][] {
  const given = (config.narrow.weaker[scope] ?? []).map((weaker) => [weaker]);
  if (scope.includes("*")) {
    const listed = Object.values(config.scopes).flat();
    const spelt = families.flatMap((family) => [`${family}:read`, `${family}:write`]);
    const known = [...(listed.length > 0 ? listed : spelt)];
    if (/\w\W\*$/.test(scope))
      known.push(scope.replace(/\*$/, "read"), scope.replace(/\*$/, "write"));
    const within = known.filter((each) => !each.includes("*") && matcher([scope])(each));
    return [...given, [...new Set(within)]];
  }
  const readOnly =
    /^[\w-]+$/.test(scope) && !WRITING.test(scope) && !/read/i.test(scope)
      ? `${scope}:read`
      : scope.replace(WRITING, (word) => (/^[A-Z]/.test(word) ? "Read" : "read"));
  return readOnly === scope ? given : [...given, [readOnly]];
}

export interface Narrowest {
  /** The least that works on the whole family. */
  general: string[];
  /** The same, with each scope cut down to the probe's resource where that works too. */
  scopes: string[];
}

/** The narrowest grant under which `works`, which must hold of `held`. Each grant is tried once. */
export async function narrowest(
  probe: Probe,
  held: string[],
  { config, families }: { config: MatrixConfig; families: string[] },
  works: (scopes: string[]) => Promise<boolean>,
): Promise<Narrowest> {
  let current = held;
  const tried = new Set([JSON.stringify(held.toSorted())]);
  async function adopt(candidate: string[]): Promise<boolean> {
    const scopes = [...new Set(candidate)];
    const key = JSON.stringify(scopes.toSorted());
    if (tried.has(key)) return false;
    tried.add(key);
    if (!(await works(scopes))) return false;
    current = scopes;
    return true;
  }
  const swap = (scope: string, others: string[]) =>
    adopt(current.flatMap((each) => (each === scope ? others : each)));
  async function weakenOne(): Promise<boolean> {
    for (const scope of current) {
      for (const weaker of weakerThan(scope, families, config)) {
        if (await swap(scope, weaker)) return true;
      }
    }
    return false;
  }

  do {
    // Most tasks need only their own family's scopes, which spares a run for each other scope.
    await adopt(current.filter((scope) => reaches(scope, probe.cell.family, config)));
    for (const scope of current) await swap(scope, []);
  } while (await weakenOne());

  const general = current;
  const values = valuesOf(inputFor(probe));
  for (const scope of general) {
    await swap(scope, [fillText(config.narrow.resourceScope, { ...values, scope })]);
  }
  return { general, scopes: current };
}
