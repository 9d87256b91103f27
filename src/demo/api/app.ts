import { type Context, Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { groupBy } from "../../core/collections.ts";
import { bill } from "./duties.ts";
import { addPromisedHeaders, allowOrigin, authenticate, limitRate } from "./edge.ts";
import { type HasFault, routeOf } from "./faults.ts";
import { openApiDocument } from "./openapi.ts";
import type { Route } from "./route.ts";
import { routes } from "./routes/index.ts";
import type { Store } from "./store.ts";

const methodOf = ({ target }: Route) => target.slice(0, target.indexOf(" "));
const patternOf = ({ target }: Route) =>
  target.slice(target.indexOf(" ") + 1).replace(/\{(\w+)\}/g, ":$1");

export function createApp(store: Store, has: HasFault): Hono {
  const faultsOn =
    (route: Route | undefined): HasFault =>
    (fault) =>
      has(fault) && routeOf(fault) === route?.target;

  function call(route: Route, http: Context): unknown {
    if (!route.scope) return route.handle();
    const here = faultsOn(route);
    const account = authenticate(http, store, route.scope, here);
    const accepted = { http, store, account, has };
    if (route.limit) limitRate(accepted, route.limit, here);
    bill(account);
    return route.handle(accepted);
  }

  async function answer(route: Route, http: Context): Promise<Response> {
    allowOrigin(http, faultsOn(route));
    try {
      const body = await call(route, http);
      addPromisedHeaders(http, false, faultsOn(route));
      if (route.answer === "deleted") return http.body(null, 204);
      return http.json(body, route.answer === "created" ? 201 : 200);
    } catch (error) {
      if (!(error instanceof HTTPException)) throw error;
      addPromisedHeaders(http, true, faultsOn(route));
      return http.json({ error: error.message }, error.status);
    }
  }

  function preflight(siblings: Route[], http: Context): Response {
    const asked = http.req.header("access-control-request-method");
    const here = faultsOn(siblings.find((route) => methodOf(route) === asked));
    allowOrigin(http, here);
    addPromisedHeaders(http, false, here);
    http.header("access-control-allow-methods", siblings.map(methodOf).join(", "));
    http.header("access-control-allow-headers", "authorization, content-type");
    return http.body(null, 204);
  }

  const app = new Hono();
  app.get("/openapi.json", (http) => http.json(openApiDocument()));
  for (const [pattern, siblings] of groupBy(routes, patternOf)) {
    app.options(pattern, (http) => preflight(siblings, http));
    for (const route of siblings) app.on(methodOf(route), pattern, (http) => answer(route, http));
  }
  return app;
}
