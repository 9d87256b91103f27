import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { Report } from "./report.tsx";

const root = document.getElementById("root");
const data = document.getElementById("runs")?.textContent;
// At once, so that the page is whole by the time that it has loaded.
if (root && data) flushSync(() => createRoot(root).render(<Report runs={JSON.parse(data)} />));
