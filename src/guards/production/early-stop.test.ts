import { expect, test } from "vitest";
import { watchErrors } from "./early-stop.ts";

/** `count` exchanges, spread over `routes` operations. */
const calls = (count, routes, status, valid = true) =>
  Array.from({ length: count }, (_, n) => ({ target: `GET /${n % routes}`, status, valid }));
const stopsAt = (exchanges, production = false) => exchanges.findIndex(watchErrors(production));

test.each([500, 503, undefined])("a target that turns to %s stops the run", (status) => {
  const exchanges = [...calls(30, 5, 200), ...calls(30, 5, status)];
  expect(stopsAt(exchanges)).toBe(41);
  expect(stopsAt(exchanges, true)).toBe(35);
});

test("so does one that fails every request, even on routes that it never answered", () => {
  expect(stopsAt(calls(50, 4, 500))).toBe(19);
});

test("a fault of one route, of routes that never worked, or of bad requests does not", () => {
  const amidSuccesses = (errors) =>
    errors.flatMap((error) => [error, { target: "GET /fine", status: 200, valid: true }]);
  expect(stopsAt([...calls(30, 5, 200), ...calls(50, 1, 500)], true)).toBe(-1);
  expect(stopsAt(amidSuccesses(calls(50, 4, 500)), true)).toBe(-1);
  expect(stopsAt([...calls(30, 5, 200), ...amidSuccesses(calls(50, 5, 500, false))], true)).toBe(
    -1,
  );
});
