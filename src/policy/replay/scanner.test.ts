import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson, readContext } from "../cedar/json.ts";
import { Scanner } from "./scanner.ts";
import { event, forbid, replayOf } from "./testing/helpers.ts";
import { parseTime } from "./time.ts";

const scanner = new Scanner((name) => ({ name }));
const scan = (text) => scanner.open(Buffer.from(`${text}\n`)).line();

/** The slow way, which the scanner must agree with on every line that it takes. */
function define(text) {
  const { time, correlationId, principal, action, resource, context, decision } = parseJson(text);
  const read = (json) => (json === undefined ? json : readContext({ json }).get("json"));
  const rest = { time: read(time), correlationId: read(correlationId), context: read(context) };
  const named = Object.entries({ principal, action, resource }).map(([k, name]) => [k, { name }]);
  return { ...Object.fromEntries(named), decision, ...rest };
}

const text = fc.oneof(fc.string(), fc.string({ unit: "binary" }), fc.string({ minLength: 300 }));
const { record } = fc.letrec((tie) => ({
  record: fc.dictionary(text, tie("value"), { maxKeys: 4 }),
  value: fc.oneof(
    { maxDepth: 3 },
    text,
    fc.integer(),
    fc.boolean(),
    fc.array(tie("value"), { maxLength: 3 }),
    tie("record"),
  ),
}));

test("takes ordinary lines, in any order and spacing", () => {
  const keys = fc.shuffledSubarray([...Object.keys(event()), "extra"], { minLength: 7 });
  const space = fc.constantFrom("", " ", "\t\r");
  fc.assert(
    fc.property(record, text, keys, space, (context, principal, order, gap) => {
      const line = event({ context, principal, extra: context });
      const fields = order.map((key) => `${gap}"${key}"${gap}:${gap}${JSON.stringify(line[key])}`);
      const written = `{${fields.join(`${gap},`)}${gap}}${gap}`;
      expect(scan(written)).toEqual(define(written));
    }),
    { numRuns: 300 },
  );
});

test("declines a damaged line, or reads it as JSON.parse does", () => {
  const line = JSON.stringify(event({ context: { a: [-10, true, false, 'x"é'], bc: { "": 0 } } }));
  let taken = 0;
  for (let at = 0; at <= line.length; at++) {
    for (const insert of ["", ...'"\\,:{}[]-0.e \t\0t', "null", "9".repeat(16)]) {
      for (const cut of [0, 1]) {
        const damaged = line.slice(0, at) + insert + line.slice(at + cut);
        const scanned = scan(damaged);
        if (scanned) expect(scanned, damaged).toEqual(define(damaged));
        if (scanned) taken++;
      }
    }
  }
  expect(taken).toBeGreaterThan(1000);
});

test("stays right when more names pass than it can keep", () => {
  for (let n = 0; n < 40_000; n++) {
    const { principal, context } = scan(
      JSON.stringify(event({ principal: `p${n}`, context: { [`k${n}`]: n } })),
    );
    if (principal.name !== `p${n}` || context.get(`k${n}`) !== n)
      expect.fail(`Line ${n} is misread.`);
  }
  expect(scan(JSON.stringify(event()))).toEqual(define(JSON.stringify(event())));
});

test("the lines that it declines keep their numbers", async () => {
  const escaped = event({ context: { env: { __entity: { type: "A", id: "b" } } } });
  const log = [event(), "", ...Array(200).fill(escaped), event({ context: { env: "x" } })];
  const { counts, changes } = await replayOf(log, { draft: forbid('context.env == "x"') });
  expect([counts.unchanged, changes[0].examples[0].line]).toEqual([201, 203]);
});

test("times are read as Date reads them", () => {
  const date = fc.date({ min: new Date(0), max: new Date("9000-01-01"), noInvalidDate: true });
  fc.assert(
    fc.property(date, fc.constantFrom("Z", "+05:30", "-0800"), (moment, zone) => {
      const written = moment.toJSON().replace("Z", zone);
      expect(parseTime(written)).toBe(Date.parse(written));
    }),
  );
});
