import { type Expr, subexpressions } from "../cedar/ast.ts";
import { constructionOf, parseExtension } from "../cedar/extensions.ts";
import { isLong, long, type Quantity, typeOf, type Value } from "../cedar/values.ts";

/** A name that no policy is likely to mention. */
export const OTHER = "other";

/** Enough numbers for `a + b < c`. Combining more would cost their square. */
const MAX_COMBINED = 5;
const MILLISECONDS = new Map([
  ["toSeconds", 1000n],
  ["toMinutes", 60_000n],
  ["toHours", 3_600_000n],
  ["toDays", 86_400_000n],
]);
const ADDRESSES = ["192.0.2.1", "2001:db8::1", "127.0.0.1", "224.0.0.1"].flatMap(
  (text) => parseExtension("ipaddr", text) ?? [],
);

function amountsOf(value: Value): bigint[] {
  if (isLong(value)) return [BigInt(value)];
  return typeof value === "object" && "amount" in value ? [value.amount] : [];
}

/** Each bound and its neighbours, then what sums, products and units could need. */
function* numbers(pool: Value[], scales: bigint[], arithmetic: boolean): Generator<Value> {
  const seen = [...new Set(pool.flatMap(amountsOf))];
  const few = arithmetic ? seen.slice(0, MAX_COMBINED) : [];
  const combined = few.flatMap((a) => few.flatMap((b) => [a + b, a - b, a * b, b ? a / b : -a]));
  const scaled = scales.flatMap((scale) =>
    seen.flatMap((n) => [n, n + 1n, n - 1n].map((each) => each * scale)),
  );
  const amounts = [...seen, 0n, ...scaled, ...combined].flatMap((n) => [n, n + 1n, n - 1n]);
  const fitting = [...new Set(amounts)].filter((amount) => long(amount) !== undefined);
  const kinds = ["decimal", "datetime", "duration"] as const;
  const compared = kinds.filter((kind) => pool.some((value) => typeOf(value) === kind));
  const quantities = (kind: Quantity["kind"]) => fitting.map((amount) => ({ kind, amount }));
  yield* compared.flatMap(quantities);
  // A witness is pasted through JSON, which holds no larger integer.
  yield* fitting.map(Number).filter(Number.isSafeInteger);
  if (arithmetic) yield* kinds.filter((kind) => !compared.includes(kind)).flatMap(quantities);
}

function* strings(parts: Expr[], current: Value | undefined): Generator<string> {
  const held = typeof current === "string" ? current : "";
  for (const part of parts) {
    if (part.op !== "like") continue;
    const text = part.pieces.join("");
    yield* [text, held + text, text + held, part.pieces.join(held), part.pieces.join(OTHER)];
  }
  yield* [OTHER, `${held}-${OTHER}`, `${OTHER}-${held}`, ""];
}

function* sets(members: Value[], current: Value | undefined): Generator<Value[]> {
  const held = Array.isArray(current) ? current : [];
  for (const member of members) yield [...held, member];
  for (const member of held) yield held.filter((other) => other !== member);
  yield* [[...held, ...members], [], [...held, OTHER]];
}

function* simple(pool: Value[], parts: Expr[], current: Value | undefined): Generator<Value> {
  const members = pool.filter(Array.isArray).flat();
  for (const value of [...pool, ...members]) {
    const range = typeof value === "object" && "prefix" in value;
    yield range ? { ...value, prefix: value.bits } : value;
  }
  yield* strings(parts, current);
  const calls = parts.flatMap((part) => (part.op === "call" ? [part.name] : []));
  const scales = calls.flatMap((name) => MILLISECONDS.get(name) ?? []);
  const sums = parts.some(({ op }) => op === "+" || op === "-" || op === "*" || op === "neg");
  yield* numbers(pool, scales, sums || calls.length > 0);
  yield* [true, false, ...ADDRESSES];
  yield* sets([...members, ...pool.filter((value) => !Array.isArray(value))], current);
  yield new Map();
}

/**
 * Values worth trying in a place that `test` reads, likeliest first. `pool` holds the values of
 * the test's other parts. The caller keeps those that bring the test nearer to its goal.
 */
export function* candidates(
  test: Expr,
  pool: Value[],
  current: Value | undefined,
): Generator<Value> {
  for (const value of simple(pool, subexpressions(test), current)) {
    yield value;
    // A rule may parse the text itself, as in `ip(context.source)`.
    if (typeof value !== "object" || !("kind" in value) || value.kind === "entity") continue;
    const [text] = constructionOf(value).args;
    if (typeof text === "string") yield text;
  }
}
