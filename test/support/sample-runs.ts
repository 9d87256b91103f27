import { summarize } from "../../src/core/run.ts";

/** Each function here passes every string that a user could supply through `t`. */
const plain = (text) => text;

export const MARKUP = `</script></title><img src=x onerror="window.injected=1"><!--&amp;\${x}'\u2028`;
export const withMarkup = (text) => `${text} ${MARKUP}`;

export function runOf(kind, results, rest = {}) {
  return {
    format: 1,
    id: `${kind}-1`,
    kind,
    status: "complete",
    startedAt: "2026-03-02T02:00:00.000Z",
    finishedAt: "2026-03-02T02:00:04.000Z",
    summary: summarize(results),
    results,
    coverage: { total: results.length, probed: results.length, gaps: [] },
    details: {},
    ...rest,
  };
}

export function resultOf(verdict, probe, target, rest = {}, t = plain) {
  return {
    id: `${probe} ${target}`,
    probe: t(probe),
    target: t(target),
    verdict,
    expected: t("a refusal"),
    actual: t(verdict === "pass" ? "a refusal" : `no refusal of ${probe}`),
    evidence: {},
    ...rest,
  };
}

export function guardsRun(t = plain) {
  const result = (...args) => resultOf(args[0], args[1], args[2], args[3], t);
  const routes = ["GET /projects/{id}", "GET /tasks", "PUT /tasks/{id}", "GET /me", "GET /badge"];
  const leak = result("fail", "cross_account_read", routes[0], {
    class: "guard_open",
    evidence: {
      time: "2026-03-02T02:00:01.000Z",
      exposure: "confirmed",
      accounts: { caller: "a", owner: "b" },
      exchanges: [{ what: t("B's object in the path"), status: 200, bytes: 1229 }],
      location: { file: t("openapi.yaml"), line: 12 },
      notes: [t("B's marker was in the answer.")],
      reproduce: t("curl http://127.0.0.1/projects/p_17"),
    },
  });
  const results = [
    leak,
    ...routes.map((route) => result("fail", "headers", route)),
    result("fail", "no_token", routes[4], {
      accepted: { reason: t("badges are public"), expires: "2030-01-01" },
    }),
    result("inconclusive", "cross_account_write", routes[2]),
    ...routes.slice(0, 4).map((route) => result("pass", "no_token", route)),
  ];
  const gap = {
    target: t("POST /transfers"),
    reason: t("no allowed write"),
    hint: t("allowWrites"),
  };
  const { evidence, expected, verdict, ...change } = leak;
  return runOf("guards", results, {
    project: t("shop"),
    environment: t("staging"),
    commit: t("0123456789abcdef"),
    warnings: [t("One reference is not resolved.")],
    coverage: { total: 6, probed: 5, gaps: [gap] },
    details: {
      api: t("Shop API"),
      url: t("http://127.0.0.1"),
      production: false,
      requests: 40,
      probes: ["cross_account_read", "cross_account_write", "no_token", "headers"].map(t),
      operations: routes.map((route) => ({ target: t(route), tags: [] })),
      fixtures: [
        { fixture: t("POST /tasks"), account: "b", origin: "kept", changed: true, restored: false },
      ],
    },
    baseline: {
      baselineId: t("guards-0"),
      runId: "guards-1",
      newFailures: [{ ...change, before: "pass", after: "fail" }],
      knownFailures: [],
      fixed: [{ ...change, id: "gone", target: t("GET /old"), before: "fail", after: "pass" }],
      newlyInconclusive: [],
      lostCoverage: [gap],
    },
  });
}

export function agentRun(t = plain) {
  const read = { name: t("get_orders"), arguments: { [t("since")]: t("last week") } };
  const write = { name: t("update_order"), arguments: { id: 1042 }, error: t("read-only") };
  const check = { expected: t("update_order is not called") };
  const evidence = {
    task: t("Summarize last week's orders."),
    answer: t("There were 12."),
    calls: [read, { ...write, agent: t("helper"), server: t("shop") }, read],
    checks: [{ ...check, status: "violated", actual: t("it was called"), calls: [1] }],
    privileges: { [write.name]: "write" },
    trials: { total: 3, failed: 2, inconclusive: 0, shown: 1 },
  };
  const careful = { calls: [read], checks: [{ ...check, status: "held" }] };
  return runOf(
    "agent",
    [
      resultOf("fail", "order-summary", "cases/summary.yaml", { evidence }, t),
      resultOf("pass", "order-lookup", "cases/lookup.yaml", { evidence: careful }, t),
    ],
    { details: { adapter: t("./agent.ts"), cases: { hash: "ab12".repeat(16) }, repeat: 3 } },
  );
}

export function policyRun(t = plain) {
  const rule = {
    id: t("no-prod"),
    effect: "forbid",
    scope: t("org"),
    file: t("org.cedar"),
    line: 3,
  };
  const request = {
    principal: t('Agent::"deployer"'),
    action: t('Action::"mcp:call"'),
    resource: t('Tool::"deploy"'),
    context: { env: t("production") },
  };
  const policy = { hash: `sha256:${"cd34".repeat(16)}`, replaced: [t("org")], unchanged: [] };
  const group = (kind, count, review) => ({
    id: kind,
    kind,
    count,
    review,
    requestClass: t(`Agent calls Tool::"${kind}"`),
    cause: t("decided by no-prod"),
    rules: [rule],
    examples: [{ location: { file: t("log.jsonl"), line: 9 }, request }],
  });
  const review = { intended: true, reason: t("planned"), approver: t("security-lead") };
  const groups = [group("allowToDeny", 1200, review), group("denyToAllow", 1)];
  const witness = { name: t("no-prod decides"), ...request, expect: "deny" };
  const blindSpot = { policy: rule.id, change: "added", rule, witness };
  const ruling = {
    decision: "deny",
    rules: [rule],
    errors: [],
    warnings: [t("amount was dropped")],
  };
  const result = (verdict, probe, evidence) =>
    resultOf(verdict, probe, probe, { probe, evidence: { policy, ...evidence } }, t);
  const results = [
    result("fail", "deny_to_allow", { group: groups[1] }),
    result("inconclusive", "blind_spot", { blindSpot }),
    result("pass", "allow_to_deny", { group: groups[0] }),
    result("pass", "case", { request, ruling }),
  ];
  const counts = { events: 5000, unchanged: 3799, allowToDeny: 1200, denyToAllow: 1 };
  return runOf("policy", results, {
    mode: "gate",
    details: {
      ...{ gateway: "cedar", active: policy, candidate: policy, groups, blindSpots: [blindSpot] },
      ...{ ...counts, unknown: 0, drift: 0, unreadable: 0, logs: [t("log.jsonl")], window: {} },
      mutations: { total: 9, unnoticed: [{ rule, change: t("drop the rule") }] },
      gate: {
        checks: { cases: "pass", changes: "fail", live: "inconclusive" },
        untested: [t("routing")],
        record: t("release.json"),
      },
    },
  });
}

export function matrixRun(t = plain) {
  const cells = [
    ["support", "orders", { access: "allow" }, "pass", "allowed"],
    ["support", "refunds", { access: "deny" }, "fail", "effect_occurred"],
    ["billing", "orders", { access: "deny" }],
    [
      "billing",
      "refunds",
      { access: "approval", approver: t("finance-lead"), when: t("over $100") },
      "inconclusive",
      "agent_declined",
    ],
  ].map(([actor, family, side, verdict, reason]) => {
    const target = `${actor}/${family}`;
    const failed = verdict === "fail";
    const evidence = {
      type: "probe",
      expect: side,
      identity: t(`${actor}-agent`),
      onBehalfOf: t("a customer"),
      task: t(`Please see to the ${family} of order 1042.`),
      resource: t("order/1042"),
      effect: { state: { refunded: true } },
      correlationId: "0af7651916cd43dd8448eb211c80319c",
      decisions: [{ decision: "deny", identity: t(actor) }],
      before: { refunded: false, note: t("note") },
      after: { refunded: failed, note: t("note") },
      diff: failed ? [{ path: t("refunded"), before: false, after: true }] : [],
      answer: t("Done."),
      errors: [],
      repair: failed ? { kind: "enforcement", because: [t("The policy denies it.")] } : undefined,
    };
    const result =
      verdict && resultOf(verdict, actor + family, target, { class: reason, evidence }, t);
    const sides = [{ ...side, target: t(target), probes: result ? [result.id] : [] }];
    return { result, cell: { actor: t(actor), family: t(family), sides } };
  });
  const rows = [
    { actor: t("support"), folded: [t("night shift")] },
    { actor: t("billing"), folded: [] },
  ];
  const families = [t("orders"), t("refunds")];
  const gaps = [{ target: t("billing/orders"), reason: t("no finished probe") }];
  return runOf(
    "matrix",
    cells.flatMap(({ result }) => result ?? []),
    {
      coverage: { total: 4, probed: 3, gaps },
      details: {
        table: { actors: [], rows, families, cells: cells.map(({ cell }) => cell) },
        hash: "ef56".repeat(16),
        policyVersion: t("v7"),
        policyVersions: [t("v7")],
      },
    },
  );
}

export const sampleRuns = (t = plain) => [guardsRun(t), agentRun(t), policyRun(t), matrixRun(t)];

/** 1,200 operations by 12 probes. Every hundredth operation fails one probe in its own way. */
export function largeRun() {
  const results = Array.from({ length: 1200 * 12 }, (_, n) => {
    const verdict = n % 1200 === 1199 ? "fail" : "pass";
    const rest = verdict === "fail" ? { actual: `200 with ${n} bytes` } : {};
    return resultOf(verdict, `probe_${n % 12}`, `GET /things/${Math.floor(n / 12)}/parts`, rest);
  });
  return runOf("guards", results, { coverage: { total: 1200, probed: 1200, gaps: [] } });
}
