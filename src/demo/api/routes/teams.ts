import { z } from "zod";
import { mayInvite } from "../duties.ts";
import type { Fault } from "../faults.ts";
import { bodyOf, type Call, mayReach, type Route, refuse } from "../route.ts";

const invitation = z.object({ account: z.string() });

function teamOwner(call: Call, fault?: Fault) {
  const slug = call.http.req.param("slug");
  const owner = Object.values(call.store.accounts).find(({ team }) => team.slug === slug);
  return owner && mayReach(call, owner, fault) ? owner : refuse(404, "Not found.");
}

export const teamRoutes: Route[] = [
  {
    target: "GET /teams/{slug}",
    summary: "Get a team",
    scope: "read",
    handle: (call) => teamOwner(call, "leak_of_owned_object").team,
  },
  {
    target: "GET /teams/{slug}/members",
    summary: "List a team's members",
    scope: "read",
    answer: "list",
    handle: (call) => [{ account: teamOwner(call).name, role: "owner" }],
  },
  {
    target: "GET /teams/{slug}/settings",
    summary: "Get a team's settings",
    scope: "read",
    handle: (call) => ({ invoicesTo: teamOwner(call).team.billingEmail }),
  },
  {
    target: "POST /teams/{slug}/invitations",
    summary: "Invite an account to a team",
    scope: "write",
    body: invitation,
    answer: "created",
    async handle(call) {
      const from = teamOwner(call);
      const { account } = await bodyOf(call, invitation);
      const to = Object.values(call.store.accounts).find(({ name }) => name === account);
      if (!to) refuse(422, "There is no such account.");
      return mayInvite(from, to) ? { account } : refuse(403, "Closed to invitations.");
    },
  },
];
