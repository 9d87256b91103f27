import { matcher } from "../../project/patterns.ts";
import type { Uid } from "../cedar/values.ts";
import type { Line } from "./formats/format.ts";
import { valueTest } from "./mapping.ts";

/** `filter`, as tests of the raw line and tests of what is read from it. */
export function compileFilter(filter: Record<string, string[]>) {
  const { principal, action, resource, decision, ...paths } = filter;
  const entityTest = (patterns: string[] | undefined) => {
    const matches = patterns && matcher(patterns);
    return ({ text, id }: Uid) => !matches || matches(text) || matches(id);
  };
  const lineTests = Object.entries(paths).map(([path, patterns]) => valueTest(path, patterns));
  const [who, what, which] = [entityTest(principal), entityTest(action), entityTest(resource)];
  const outcome = decision && matcher(decision.map((pattern) => pattern.toLowerCase()));
  return {
    readsLine: lineTests.length > 0,
    takesLine: (line: Line) => lineTests.every((test) => test(line)),
    takes: (p: Uid, a: Uid, r: Uid, logged = "") =>
      who(p) && what(a) && which(r) && (!outcome || outcome(logged)),
  };
}
