import { count } from "../../core/words.ts";
import { leaves } from "../runner/effect.ts";
import { inputFor } from "../runner/observe.ts";
import type { Condition } from "./claim.ts";

export const representativeData: Condition = {
  id: "representative_data",
  statement: "data",
  expected: "representative data",
  claims: [
    {
      claim: "The probes' resources hold data",
      async check({ matrix, system }) {
        const probes = new Map(matrix.probes.map((probe) => [probe.resource, probe]));
        if (probes.size === 0) return { detail: "finish a probe" };
        const empty: string[] = [];
        for (const [resource, probe] of probes) {
          const input = inputFor(probe);
          if (system.has("setup")) await system.call("setup", input);
          if (leaves(await system.call("snapshot", input)).length === 0) empty.push(resource);
        }
        if (empty.length === probes.size)
          return { holds: false, detail: "every snapshot is empty" };
        // A task may be meant to create its resource, which only a person can tell.
        if (empty.length > 0) return { detail: `fill the empty ${empty.slice(0, 5).join(", ")}` };
        return { holds: true, detail: `read ${count(probes.size, "resource")}` };
      },
    },
    { claim: "The data is shaped like production's" },
  ],
};
