import { XMLParser, XMLValidator } from "fast-xml-parser";
import { isRecord } from "../../core/collections.ts";
import { readText } from "../../project/files.ts";
import { hashesIn, type LiveEvidence } from "./evidence.ts";

type Element = Record<string, unknown>;

/** Every element of this name, at any depth. */
function elements(node: unknown, name: string): Element[] {
  if (Array.isArray(node)) return node.flatMap((item) => elements(item, name));
  if (!isRecord(node)) return [];
  return Object.entries(node).flatMap(([key, child]) => [
    ...(key === name ? [child].flat().map((each) => (isRecord(each) ? each : {})) : []),
    ...elements(child, name),
  ]);
}

/** A test that errored or was skipped showed nothing, so it leaves the file inconclusive. */
export function fromJunit(path: string): LiveEvidence {
  const text = readText(path);
  const valid = XMLValidator.validate(text);
  if (valid !== true) throw new Error(`line ${valid.err.line} is not valid XML`);
  const root: unknown = new XMLParser({ ignoreAttributes: false, processEntities: false }).parse(
    text,
  );
  const tests = elements(root, "testcase");
  const suites = [...elements(root, "testsuites"), ...elements(root, "testsuite")];
  const found = (element: string, attribute: string) =>
    suites.reduce(
      (most, suite) => Math.max(most, Number(suite[`@_${attribute}`]) || 0),
      elements(root, element).length,
    );
  const failed = found("failure", "failures");
  // GoogleTest and CTest mark a disabled test by an attribute alone.
  const disabled = tests.filter((each) => /^(notrun|disabled)$/.test(String(each["@_status"])));
  const unproven =
    found("error", "errors") + Math.max(found("skipped", "skipped"), disabled.length);
  const property = (name: RegExp) =>
    elements(root, "property")
      .filter((each) => name.test(String(each["@_name"])))
      .map((each) => String(each["@_value"] ?? each["#text"]))
      .join(" ");
  return {
    verdict: failed > 0 ? "fail" : unproven > 0 || tests.length === 0 ? "inconclusive" : "pass",
    summary: `JUnit: ${tests.length} tests, ${failed} failed, ${unproven} errored or skipped`,
    hashes: hashesIn(property(/policy.?(hash|version)$/i)),
    covers: property(/(^|\.)covers$/i).match(/\w+/g) ?? undefined,
  };
}
