import { renderToStaticMarkup } from "react-dom/server";
import type { Run } from "../../src/core/run.ts";
import { Scripted } from "../parts/scripted.ts";
import { Report, reportTitle } from "./report.tsx";

export { default as styles } from "../styles/views.css?inline";

export function title(runs: Run[]): string {
  return renderToStaticMarkup(<title>{reportTitle(runs)}</title>);
}

/** The report for a reader whose browser runs no script. */
export function markup(runs: Run[]): string {
  return renderToStaticMarkup(
    <Scripted value={false}>
      <Report runs={runs} />
    </Scripted>,
  );
}
