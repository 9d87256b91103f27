import { type Expr, subexpressions } from "../cedar/ast.ts";
import { evaluate } from "../cedar/evaluator.ts";
import { isUid, type Uid, uid, type Value } from "../cedar/values.ts";
import { knownEntities } from "../requests.ts";
import { HEAD, type HeadVariable, isPresenceTest, pathOf } from "../rules.ts";
import type { Setup } from "../setup.ts";
import { type Attempt, attempt, setterFor } from "./attempt.ts";
import type { Test } from "./goal.ts";
import { candidates, OTHER } from "./values.ts";

const isAction = ({ type }: Uid) => /(^|::)Action$/.test(type);

/** Entities to try in place of `current`: its peers first, and last some that do not exist. */
function* entities(setup: Setup, test: Test, pool: Value[], current?: Uid): Generator<Uid> {
  const mentioned = [...pool, ...pool.filter(Array.isArray).flat()].filter(isUid);
  const all = [...mentioned, ...knownEntities(setup).values()];
  yield* all.filter(({ type }) => type === current?.type);
  if (current) {
    // A gateway derives attributes such as `resource.name` from the id.
    const ids = [...candidates(test.expr, pool, current.id)].filter((id) => typeof id === "string");
    const derived = test.reads.some((read) => pathOf(read)?.length === 2);
    for (const id of derived ? ids.slice(0, 20) : [OTHER]) yield uid(current.type, id);
  }
  yield* all.filter(({ type }) => type !== current?.type);
  for (const part of subexpressions(test.expr)) if (part.op === "is") yield uid(part.type, OTHER);
  yield uid("Other", OTHER);
}

function* headMoves(
  setup: Setup,
  from: Attempt,
  test: Test,
  pool: Value[],
  variable: HeadVariable,
) {
  const { choices } = from;
  const { groups } = setup.gateway;
  if (groups && variable === "principal") {
    const held = [choices.claims.get(groups.claim) ?? []].flat();
    const named = pool
      .flat()
      .flatMap((value) => (isUid(value) && value.type === groups.type ? [value.id] : []));
    for (const id of named) {
      const members = held.includes(id) ? held.filter((other) => other !== id) : [...held, id];
      yield attempt(setup, {
        ...choices,
        claims: new Map(choices.claims).set(groups.claim, members),
      });
    }
  }
  for (const entity of entities(setup, test, pool, choices[variable])) {
    if (variable === "action" || !isAction(entity))
      yield attempt(setup, { ...choices, [variable]: entity });
  }
}

function* valueMoves(setup: Setup, from: Attempt, test: Test, pool: Value[], read: Expr) {
  const path = pathOf(read) ?? [];
  const set = setterFor(setup, from, path);
  if (!set) return;
  if (isPresenceTest(read)) {
    yield* [set(), set(OTHER)];
    return;
  }
  const current = evaluate(read, from.request, setup.entities);
  const steppedInto = test.reads.some((other) => "left" in other && other.left === read);
  if (!steppedInto) for (const value of candidates(test.expr, pool, current)) yield set(value);
  if (isUid(current) || (!steppedInto && (test.expr.op === "is" || pool.flat().some(isUid)))) {
    for (const entity of entities(setup, test, pool, isUid(current) ? current : undefined))
      yield set(entity);
  }
}

/** Attempts that differ from `from` in one thing that the test reads. */
export function* movesFor(setup: Setup, from: Attempt, test: Test): Generator<Attempt> {
  const pool = subexpressions(test.expr)
    .filter((part) => part !== test.expr && !(part.op === "var" && part.name === "context"))
    .map((part) => evaluate(part, from.request, setup.entities))
    .filter((value) => value !== undefined);
  for (const read of test.reads) yield* valueMoves(setup, from, test, pool, read);
  for (const variable of HEAD) {
    // Another entity is no help where the test reads only what the call itself supplies.
    const paths = test.reads.map(pathOf).filter((path) => path?.[0] === variable);
    const supplied = paths.filter((path) => path && setup.gateway.origin(path));
    if (paths.length > 0 && (supplied.length === 0 || paths.length > supplied.length + 1)) {
      yield* headMoves(setup, from, test, pool, variable);
    }
  }
}
