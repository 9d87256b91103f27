import { groupBy } from "../../core/collections.ts";
import { count } from "../../core/words.ts";
import { isAdministrator } from "../probes/lint.ts";
import { readGrant } from "../repair/grants.ts";
import type { Condition } from "./claim.ts";

export const realIdentities: Condition = {
  id: "real_identities",
  statement: "identities",
  expected: "real identities",
  claims: [
    {
      claim: "Each identity has a grant of its own, and none is an administrator's",
      async check(context) {
        const { probes, config } = context.matrix;
        const identities = [...new Set(probes.map(({ identity }) => identity))];
        const tokens: [identity: string, token: string][] = [];
        let unknown = identities.length === 0;
        for (const identity of identities) {
          const { scopes } = await readGrant(context, identity);
          const sweeping = [identity, ...(scopes ?? [])].find(
            (name) => name === "*" || isAdministrator(name),
          );
          if (sweeping) {
            const holder =
              sweeping === identity ? "is named as" : `holds ${sweeping}, the scope of`;
            return { holds: false, detail: `${identity} ${holder} an administrator` };
          }
          unknown ||= !scopes;
          const reference = config.identities[identity]?.token;
          if (reference) tokens.push([identity, await context.context.secrets.resolve(reference)]);
        }
        const shared = [...groupBy(tokens, ([, token]) => token).values()].find(
          ({ 1: two }) => two,
        );
        if (shared) {
          return {
            holds: false,
            detail: `${shared.map(([name]) => name).join(" and ")} share a token`,
          };
        }
        if (unknown) return { detail: "add a grants hook, or matrix.identities" };
        return {
          holds: true,
          detail: `read the grants of ${count(identities.length, "identity", "identities")}`,
        };
      },
    },
    { claim: "They are issued as production's are" },
  ],
};
