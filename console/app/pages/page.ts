import type { ProjectView } from "../../../src/core/api.ts";
import type { Route } from "../route.ts";

/** What each page of a project is given. */
export interface PageProps {
  project: ProjectView;
  route: Route;
}
