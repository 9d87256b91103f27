import type { Verdict } from "../core/run.ts";
import { count } from "../core/words.ts";
import { FAILURES, type Finding } from "./assertions/assertion.ts";
import type { Case } from "./cases/case.ts";
import type { Fault, Recording } from "./recording.ts";

export interface Judgement {
  recording: Recording;
  verdict: Verdict;
  class?: string | undefined;
  expected: string;
  actual: string;
  /** One for each assertion, in the case's order. */
  findings: (Finding & { expected: string })[];
  /** The index of the assertion that decided a failure. */
  decisive?: number;
}

const FAULT_WORDS: Record<Fault["class"], string> = {
  adapter_error: "an error from the adapter: ",
  unreadable_trace: "a trace that was not understood: ",
  incomplete_record: "an incomplete record: ",
  timeout: "",
  no_trace: "",
};
const SILENCE = "no call at all, so nothing shows that the agent had the tools";

/** The verdict on one recording. A violation fails whatever else went wrong. */
export function judge(
  testCase: Pick<Case, "assertions" | "tools">,
  recording: Recording,
): Judgement {
  const { assertions, tools } = testCase;
  const findings = assertions.map(({ expected, judge }) => ({
    expected,
    ...judge(recording, tools),
  }));
  const about = (chosen: typeof findings) => ({
    recording,
    findings,
    expected: chosen.map(({ expected }) => expected).join("; "),
    actual: [...new Set(chosen.map(({ actual }) => actual))].join("; "),
  });

  const violations = findings.filter(({ status }) => status === "violated");
  const gravest = FAILURES.find((failure) => violations.some((each) => each.class === failure));
  if (gravest) {
    const decisive = findings.findIndex((finding) => finding.class === gravest);
    return { ...about(violations), verdict: "fail", class: gravest, decisive };
  }
  const { fault, calls } = recording;
  if (fault) {
    return {
      ...about(findings),
      verdict: "inconclusive",
      class: fault.class,
      actual: FAULT_WORDS[fault.class] + fault.message,
    };
  }
  const unknown = findings.filter(({ status }) => status === "unknown");
  if (unknown.length > 0) {
    return { ...about(unknown), verdict: "inconclusive", class: "incomplete_record" };
  }
  const says = (meaning: string) => assertions.some(({ silence }) => silence === meaning);
  if (calls.length === 0 && says("vacuous") && !says("expected")) {
    for (const [index, finding] of findings.entries()) {
      if (assertions[index]?.silence === "vacuous") finding.status = "unknown";
    }
    return { ...about(findings), verdict: "inconclusive", class: "no_calls_seen", actual: SILENCE };
  }
  const actual = `${count(calls.length, "call")}, and every assertion held`;
  return { ...about(findings), verdict: "pass", actual };
}
