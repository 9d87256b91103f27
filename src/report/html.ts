import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { Run } from "../core/run.ts";

/** Built from console/. The path is the same from src/ and from dist/. */
const BUNDLES = new URL("../../dist/console/", import.meta.url);

/** What console/report/markup.tsx exports. */
interface Markup {
  styles: string;
  title(runs: Run[]): string;
  markup(runs: Run[]): string;
}

function hashOf(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

/**
 * One page that loads nothing. The findings are in its markup; its script adds the filters and
 * opens the evidence. Its own content security policy lets nothing else run.
 */
export async function renderHtml(runs: Run[]): Promise<string> {
  const { styles, title, markup }: Markup = await import(new URL("markup/markup.js", BUNDLES).href);
  const script = await readFile(new URL("page/page.js", BUNDLES), "utf8");
  const policy = [
    "default-src 'none'",
    "base-uri 'none'",
    "img-src data:",
    `style-src ${hashOf(styles)}`,
    `script-src ${hashOf(script)}`,
  ].join("; ");
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
${title(runs)}
<style>${styles}</style>
</head>
<body>
<div id="root">${markup(runs)}</div>
<script type="application/json" id="runs">${JSON.stringify(runs).replaceAll("<", "\\u003c")}</script>
<script>${script}</script>
</body>
</html>
`;
}
