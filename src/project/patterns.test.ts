import fc from "fast-check";
import { expect, test } from "vitest";
import { matcher } from "./patterns.ts";

test("only * is special", () => {
  expect(matcher(["GET /projects/{id}*"])("GET /projects/{id}/tasks")).toBe(true);
  expect(matcher(["a.c", "[ab]"])("abc")).toBe(false);
});

test("agrees with a regular expression", () => {
  const text = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
  fc.assert(
    fc.property(text("a", "b", "*"), text("a", "b"), (pattern, name) => {
      const expected = new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(name);
      expect(matcher([pattern])(name)).toBe(expected);
    }),
    { numRuns: 2000 },
  );
});
