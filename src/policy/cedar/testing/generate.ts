// Policies and requests as text and JSON, for comparing the evaluator with cedar-wasm.

/** A seeded source of choices. */
export function dice(seed) {
  let state = seed;
  const below = (n) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * n);
  };
  const pick = (list) => list[below(list.length)];
  return { below, pick, some: (most, make) => Array.from({ length: below(most + 1) }, make) };
}

const UIDS = ["User:a", "User:b", "User:ghost", "Team:a", "Team:t", "Org:o", "N::Doc:d", "N::Doc:é"]
  .map((text) => /^(.*):(.*)$/.exec(text))
  .map(([, type, id]) => ({ type, id }));
const ACTIONS = ["read", "write", "all", "other"].map((id) => ({ type: "Action", id }));
const spell = ({ type, id }) => `${type}::"${id}"`;

const LONGS = [0n, 1n, -1n, 2n, 7n, 3037000500n, 2n ** 53n - 1n, 2n ** 53n, 2n ** 53n + 1n];
LONGS.push(-(2n ** 53n), 2n ** 62n, 2n ** 63n - 1n, -(2n ** 63n));
const STRINGS = ["", "a", "ab", "aab", "a*b", "é😀", "1", "true", 'User::"a"', "line\nbreak"];
const PATTERNS = ["*", "", "a*", "*b", "a*a*b", "a\\*b", "*😀", "**a**", "ab*ab", "*\\n*"];

/** Valid texts first, then those that Cedar refuses. */
export const EXTENSION_TEXTS = {
  decimal: [
    ["1.0", "1.0000", "-0.5", "0.0", "-0.0", "00099.5", "922337203685477.5807"],
    ["-922337203685477.5808"],
    ["1", "1.00000", ".5", "1.", "+1.0", "922337203685477.5808", "1e1.0", " 1.0", "1.0\n", "٣.٠"],
  ],
  ip: [
    ["127.0.0.1", "127.0.0.1/8", "127.0.0.1/7", "10.1.2.3", "10.0.0.0/8", "0.0.0.0/0"],
    ["224.0.0.1/4", "224.0.0.1/3", "::1", "::1/127", "::", "::/0", "FF00::1/8", "1:2:3:4:5:6:7::"],
    ["1.2.3", "01.2.3.4", "1.2.3.4/33", "1.2.3.4/08", "::ffff:1.2.3.4", "fe80::1%a", ":::", "::/"],
  ],
  datetime: [
    ["1970-01-01", "2024-02-29", "0000-01-01", "9999-12-31T23:59:59.999-2359"],
    ["1969-12-31T23:59:59Z", "2024-02-29T01:00:00+0100", "2024-02-29T12:30:00.250Z"],
    ["2023-02-29", "2024-01-01T24:00:00Z", "2024-01-01T00:00:60Z", "2024-01-01T00:00:00+2400", ""],
  ],
  duration: [
    ["0ms", "1d", "24h", "-1d2h3m4s5ms", "90s", "-1500ms", "007m"],
    ["9223372036854775807ms", "-9223372036854775808ms"],
    ["", "-", "1", "1h1d", "9223372036854775808ms", "106751991168d", "1.5s", "1D"],
  ],
};
const EXTENSIONS = Object.keys(EXTENSION_TEXTS);
const TYPES = ["bool", "long", "string", "entity", "set", "record", ...EXTENSIONS];

export function generator(seed) {
  const { below, pick, some } = dice(seed);
  const validText = (fn) => pick(EXTENSION_TEXTS[fn].slice(0, 2).flat());

  function json(type, depth = 2) {
    if (type === "bool") return below(2) === 0;
    if (type === "long") return pick(LONGS);
    if (type === "string") return pick(STRINGS);
    if (type === "entity") return { __entity: pick(UIDS) };
    if (type === "record") return depth > 0 ? fields(depth - 1) : {};
    if (type !== "set") return { __extn: { fn: type, arg: validText(type) } };
    const element = pick(TYPES);
    return depth > 0 ? some(pick([3, 3, 40]), () => json(element, 0)) : [];
  }

  /** Each attribute is named after its type. */
  function fields(depth = 2) {
    const present = TYPES.filter(() => below(8) > 0);
    return Object.fromEntries(present.map((type) => [type, json(type, depth)]));
  }

  function leaf(type) {
    const holder = pick(["context", "context", "context.record", "principal", "resource"]);
    if (below(2) === 0) return below(8) ? `${holder}.${type}` : `principal.getTag("${type}")`;
    if (type === "bool") return pick(["true", "false"]);
    if (type === "long") return `(${pick(LONGS)})`;
    if (type === "string") return JSON.stringify(pick(STRINGS));
    if (type === "entity") return pick(["principal", "resource", "action", spell(pick(UIDS))]);
    if (type === "set") return pick(["[]", "[1, 2, 1]", "[2, 1]", `[${UIDS.map(spell)}]`]);
    if (type === "record") return pick(["context", "{}", '{long: 1, "a b": [1]}']);
    const text = below(12) ? validText(type) : pick(EXTENSION_TEXTS[type][2]);
    return `${type}(${JSON.stringify(text)})`;
  }

  function expr(wanted, depth) {
    const type = below(30) === 0 ? pick(TYPES) : wanted;
    if (depth === 0 || below(6) === 0) return leaf(type);
    const of = (inner) => expr(inner, depth - 1);
    const any = pick(TYPES);
    const order = pick(["long", "long", "datetime", "duration"]);
    const forms = {
      bool: [
        () => `${of("bool")} ${pick(["&&", "||"])} ${of("bool")}`,
        () => `${of("bool")} && ${of("bool")} || ${of("bool")}`,
        () => `!${of("bool")}`,
        () => `${of(any)} ${pick(["==", "!="])} ${of(any)}`,
        () => `${of(order)} ${pick(["<", "<=", ">", ">="])} ${of(order)}`,
        () => `${of("entity")} in ${pick([of("entity"), of("set"), `[${of("entity")}]`])}`,
        () => `${of(pick(["entity", "record"]))} has ${pick([any, `record.${any}`, "toString"])}`,
        () => `${of("entity")} is ${pick(UIDS).type}${pick(["", ` in ${of("entity")}`])}`,
        () => `${of("string")} like "${pick(PATTERNS)}"`,
        () => `${of("set")}.contains(${of(any)})`,
        () => `${of("set")}.${pick(["containsAll", "containsAny"])}(${of("set")})`,
        () => `${of("set")}.isEmpty()`,
        () => `${of("entity")}.hasTag(${pick([`"${any}"`, of("string")])})`,
        () =>
          `${of("decimal")}.${pick(["less", "greater"])}Than${pick(["", "OrEqual"])}(${of("decimal")})`,
        () => `${of("ip")}.is${pick(["Ipv4", "Ipv6", "Loopback", "Multicast"])}()`,
        () => `${of("ip")}.isInRange(${of("ip")}${below(10) ? "" : `, ${of("ip")}`})`,
      ],
      long: [
        () => `${of("long")} ${pick(["+", "-", "*"])} ${of("long")}`,
        () => `-${of("long")}`,
        () =>
          `${of("duration")}.to${pick(["Milliseconds", "Seconds", "Minutes", "Hours", "Days"])}()`,
      ],
      set: [() => `[${some(3, () => of(any))}]`],
      record: [() => `{${any}: ${of(any)}, "a b": ${of("set")}}`],
      datetime: [
        () => `${of("datetime")}.offset(${of("duration")})`,
        () => `${of("datetime")}.toDate()`,
      ],
      duration: [
        () => `${of("datetime")}.durationSince(${of("datetime")})`,
        () => `${of("datetime")}.toTime()`,
      ],
    };
    const general = [
      () => `if ${of("bool")} then ${of(type)} else ${of(type)}`,
      () => `${of(pick(["entity", "record"]))}["${type}"]`,
    ];
    return `(${pick([...(forms[type] ?? []), ...general])()})`;
  }

  function head(variable, slot) {
    const target = slot ? `?${variable}` : spell(pick(UIDS));
    const type = pick(UIDS).type;
    const named = [` == ${target}`, ` in ${target}`, ` is ${type} in ${target}`];
    return variable + pick(slot ? named : [...named, ` is ${type}`, "", "", "", "", "", ""]);
  }

  /** The opening that the index sieves by. */
  function opening() {
    const [holder, type] = pick([
      ["context", "string"],
      ["resource", "long"],
      ["context", "long"],
      ["context", "long"],
      ["context", "entity"],
    ]);
    const guard = pick(["", `${holder} has ${type} && `, `${holder} has bool && `]);
    const constant = { string: JSON.stringify(pick(STRINGS)), long: pick(LONGS) }[type];
    const op = type === "long" ? pick(["==", "==", "<", "<=", ">", ">="]) : "==";
    return `${guard}${holder}.${type} ${op} ${constant ?? spell(pick(UIDS))} && `;
  }

  function policy(slot) {
    const action = pick([
      "",
      "",
      "",
      ` == ${spell(pick(ACTIONS))}`,
      ` in [${some(2, () => spell(pick(ACTIONS)))}]`,
    ]);
    const conditions = Array.from({ length: pick([0, 1, 1, 1, 1, 2]) }, () => {
      const body = (below(2) ? "" : opening()) + expr("bool", 1 + below(3));
      return `${pick(["when", "when", "unless"])} { ${body} }`;
    });
    const parts = [head("principal", slot), `action${action}`, head("resource", slot)];
    return `${below(10) ? "permit" : "forbid"} (${parts.join(", ")}) ${conditions.join(" ")};`;
  }

  return {
    policy,
    uid: () => pick(UIDS),
    entities: () => [
      ...UIDS.filter(({ id }) => id !== "ghost").map((uid, index, all) => ({
        uid,
        attrs: fields(1),
        tags: fields(0),
        parents: all.slice(index + 1).filter(() => below(3) === 0),
      })),
      { uid: ACTIONS[0], attrs: {}, parents: [ACTIONS[2]] },
    ],
    request: () => ({
      principal: pick(UIDS),
      action: pick(ACTIONS),
      resource: pick(UIDS),
      context: fields(),
    }),
  };
}
