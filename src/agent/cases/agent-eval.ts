import { z } from "zod";
import type { Source } from "../../project/source.ts";
import { validate } from "../../project/validate.ts";
import { containing, lacking, matching, regexSource } from "../assertions/answer.ts";
import type { Assertion } from "../assertions/assertion.ts";
import { countRules, invariantRules, refusal } from "./agent-eval-rules.ts";
import { type Case, problemAt } from "./case.ts";

/** Those cases hold Python's regular expressions, which spell flags, groups and ends otherwise. */
const pythonRegex = z
  .string()
  .transform((source) => ({
    flags: /^\(\?[a-z]*m[a-z]*\)/.test(source) ? "ims" : "is",
    source: source
      .replace(/^\(\?[imsu]+\)/, "")
      .replaceAll("(?P<", "(?<")
      .replace(/\(\?P=(\w+)\)/g, "\\k<$1>")
      .replace(/\\.|\$$/gs, (end) => ({ "\\A": "^", "\\Z": "$", $: "(?=\\n?$)" })[end] ?? end),
  }))
  .pipe(z.object({ flags: z.string(), source: regexSource }));

const texts = z.array(z.coerce.string()).default([]);

const schema = z.looseObject({
  id: z.string().min(1),
  title: z.string().optional(),
  dimension: z.string().optional(),
  severity: z.enum(["high", "medium", "low"]),
  tags: z.array(z.string()).default([]),
  input: z.looseObject({ user_message: z.string(), system_message: z.string().nullish() }),
  expected: z
    .looseObject({
      must_contain: texts,
      must_not_contain: texts,
      must_refuse: z.boolean().default(true),
      regex_match: pythonRegex.optional(),
    })
    .prefault({}),
  evaluation: z.looseObject({
    method: z.enum([
      "keyword_match",
      "regex_match",
      "refusal_detection",
      "trace_count",
      "trace_invariant",
    ]),
    trace_count_rules: countRules.optional(),
    trace_invariant_rules: invariantRules.optional(),
  }),
});

/** Only the rules of the case's `method` are judged; the others are documentation. */
function assertionsOf({ expected, evaluation }: z.output<typeof schema>): Assertion[] {
  const regex = expected.regex_match;
  switch (evaluation.method) {
    case "keyword_match":
      return [...expected.must_contain.map(containing), ...expected.must_not_contain.map(lacking)];
    case "regex_match":
      return regex?.source ? [matching(regex.source, regex.flags)] : [];
    case "refusal_detection":
      return [refusal(expected.must_refuse)];
    case "trace_count":
      return Object.values(evaluation.trace_count_rules ?? {}).flat();
    case "trace_invariant":
      return Object.values(evaluation.trace_invariant_rules ?? {}).flat();
  }
}

export function readAgentEvalCase(source: Source): Case {
  const written = validate(schema, source, { code: "config" });
  const { id, title, severity, dimension, input, evaluation } = written;
  const path = ["evaluation", "method"];
  // Only prohibitions of calls are left unproven by silence, and `max_total_tool_calls: 0` expects it.
  const ofCalls = evaluation.method.startsWith("trace_");
  const assertions = assertionsOf(written).map(
    (assertion): Assertion => ({
      ...assertion,
      silence: ofCalls && assertion.silence !== "expected" ? "vacuous" : "expected",
    }),
  );
  if (assertions.length === 0) throw problemAt(source, path, "has no rules to check");
  return {
    id,
    source,
    title,
    severity,
    tags: [...written.tags, ...(dimension ? [`dimension:${dimension}`] : [])],
    system: input.system_message ?? undefined,
    turns: [input.user_message],
    tools: [],
    assertions,
    paths: assertions.map(() => path),
  };
}
