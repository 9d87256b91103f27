import { expect, test } from "vitest";
import {
  guardsRun,
  largeRun,
  MARKUP,
  resultOf,
  runOf,
  sampleRuns,
  withMarkup,
} from "../../test/support/sample-runs.ts";
import { KINDS } from "../core/run.ts";
import { renderHtml } from "./html.ts";

const withoutScripts = (html) => html.replace(/<(script|style)\b.*?<\/\1>/gs, "");
const markupOf = async (...runs) => withoutScripts(await renderHtml(runs));

test("the markup alone holds every finding, gap and kind's view", async () => {
  const markup = await markupOf(...sampleRuns());
  for (const text of [
    "curl http://127.0.0.1/projects/p_17",
    "badges are public",
    "allowWrites",
    "Lost coverage",
    "Operations × probes",
    "The case expects: update_order is not called",
    "Allow → deny",
    "Deny → allow",
    "expect: deny",
    "Got through",
    "Please see to the refunds of order 1042.",
  ]) {
    expect(markup).toContain(text);
  }
  expect(markup).not.toMatch(/<(button|input|select)\b/);
});

test("no finding is left out of the markup, however many there are", async () => {
  const results = Array.from({ length: 900 }, (_, n) =>
    resultOf(n % 2 ? "fail" : "inconclusive", `probe_${n % 450}`, `GET /${n}/`),
  );
  const markup = await markupOf(runOf("guards", results));
  expect(results.filter(({ target }) => !markup.includes(target))).toEqual([]);
});

test("markup in a user's string stays text, and the embedded runs read back whole", async () => {
  const runs = sampleRuns(withMarkup);
  const html = await renderHtml(runs);
  expect(html).not.toContain("<img src=x");
  expect(html).not.toContain("<!--");
  expect(html.match(/<\/script/g)).toHaveLength(2);
  const embedded = JSON.parse(html.match(/id="runs">(.*?)<\/script>/s)[1]);
  expect(embedded).toEqual(runs);
  expect(embedded[0].project).toContain(MARKUP);
});

test("the page names nothing to load", async () => {
  const html = await renderHtml(sampleRuns());
  expect(withoutScripts(html).match(/\b(src|href)="(?!#|data:)/)).toBeNull();
  expect(html.match(/<style>.*?<\/style>/s)[0]).not.toMatch(/url\(|@import/);
});

test.each([
  ["Passed", [runOf("guards", [resultOf("pass", "cors", "GET /")])]],
  ["Not proven", [runOf("guards", [resultOf("pass", "cors", "GET /")], { unproven: ["no"] })]],
  ["Not proven", [runOf("guards", [resultOf("pass", "cors", "/")], { status: "interrupted" })]],
  ["Not proven", []],
  ["Failed", [guardsRun()]],
])("the title says %s as the exit code does", async (word, runs) => {
  expect(await renderHtml(runs)).toContain(`<title>${word} · `);
});

test.each(KINDS)("a %s run with no details or evidence is still drawn", async (kind) => {
  const unstarted = runOf(kind, [], { status: "interrupted", unproven: ["A_FULL is not set."] });
  const bare = runOf(kind, [resultOf("fail", "constructor", "__proto__")]);
  const markup = await markupOf(unstarted, bare);
  expect(markup).toContain("A_FULL is not set.");
  expect(markup).toContain("no refusal of constructor");
});

test("a large run's markup holds its failures, and only the first page of its grid", async () => {
  const markup = await markupOf(largeRun());
  expect(markup).toContain("200 with 14399 bytes");
  expect(markup).toContain("100 of 1,200 shown");
});
