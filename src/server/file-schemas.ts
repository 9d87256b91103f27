import { historySection } from "../history/store.ts";
import { watchSection } from "../runner/changed.ts";
import { schedulesSection, serverSection, webhookSection } from "./settings.ts";

/** The sections of mustdeny.yaml that belong to no kind. */
export const sections = {
  history: historySection,
  watch: watchSection,
  schedules: schedulesSection,
  webhook: webhookSection,
  server: serverSection,
};
