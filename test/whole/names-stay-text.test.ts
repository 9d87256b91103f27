import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { XMLParser, XMLValidator } from "fast-xml-parser";
import { marked } from "marked";
import { expect, test } from "vitest";
import { folder } from "../support/folders.ts";
import { runEveryKind } from "./every-kind.ts";

const NAME = `=1+1 </script><img src=x onerror=go()> ]]> a|b [link](x) **b** '"; $(touch ran) \`touch ran\``;

test("markup, formula and shell characters in every name stay text in every report", async () => {
  const { code, stdout, stderr, written } = await runEveryKind(NAME);
  expect(code, stderr).toBe(1);
  const runs = JSON.parse(written["report.json"]);
  expect(runs.map(({ summary }) => summary.fail > 0)).toEqual([true, true, true, true]);
  expect(stdout).toContain("<img src=x onerror=go()>");

  expect(written["report.html"]).toContain("&lt;img src=x");
  expect(written["report.html"]).not.toContain("<img src=x");

  const rendered = marked.parse(written["report.md"]);
  expect(rendered).toContain("a|b [link](x) **b**");
  expect(rendered).not.toMatch(/<img|<\/script|<a href="x"|<strong>b<|<code>touch/);

  expect(XMLValidator.validate(written["report.xml"])).toBe(true);
  const junit = new XMLParser({ ignoreAttributes: false }).parse(written["report.xml"]);
  expect(junit.testsuites.testsuite[1].testcase["@_classname"]).toBe(`agent.${NAME}`);

  const messages = JSON.parse(written["report.sarif"]).runs.flatMap(({ results }) =>
    results.map(({ message }) => message.text),
  );
  expect(messages.join()).toContain("\\[link\\](x)");
  expect(messages.join()).not.toContain(" [link](x)");

  // Each command runs in a real shell, where the programs that it names do nothing.
  const commands = runs.flatMap(({ results }) =>
    results.flatMap(({ evidence }) => evidence.reproduce ?? []),
  );
  expect(commands.join()).toContain("$(touch ran)");
  const cwd = folder();
  execFileSync("sh", ["-ec", ["curl() { :; }", "mustdeny() { :; }", ...commands].join("\n")], {
    cwd,
  });
  expect(readdirSync(cwd)).toEqual([]);
});
