import type { ReactNode } from "react";
import type { Result, Summary, Verdict } from "../../src/core/run.ts";

export type Tone = Verdict | "accepted" | "gap";

/** Each tone has a sign and a word as well as a colour. */
export const TONES: Record<Tone, { sign: string; word: string }> = {
  fail: { sign: "✕", word: "Fail" },
  accepted: { sign: "!", word: "Accepted" },
  inconclusive: { sign: "?", word: "Inconclusive" },
  gap: { sign: "–", word: "Not probed" },
  pass: { sign: "✓", word: "Pass" },
};

export const VERDICTS = ["fail", "inconclusive", "pass"] as const;

type Judged = Pick<Result, "verdict" | "accepted">;

export function toneOf({ verdict, accepted }: Judged): Tone {
  return accepted ? "accepted" : verdict;
}

/** The tone that speaks for several results: the worst. With no result, a gap. */
export function worstTone(results: Judged[]): Tone {
  const tones = new Set(results.map(toneOf));
  return (["fail", "inconclusive", "accepted", "pass"] as const).find((t) => tones.has(t)) ?? "gap";
}

export function Sign({ tone }: { tone: Tone }) {
  return <span className={`sign ${tone}`} data-sign={TONES[tone].sign} aria-hidden="true" />;
}

export function Badge({ tone, children }: { tone: Tone; children?: ReactNode }) {
  return (
    <span className={`badge ${tone}`}>
      <Sign tone={tone} />
      {children ?? TONES[tone].word}
    </span>
  );
}

export function Legend({ words }: { words: [Tone, string?][] }) {
  return (
    <ul className="legend" aria-label="Key">
      {words.map(([tone, word]) => (
        <li key={tone}>
          <Sign tone={tone} /> {word ?? TONES[tone].word}
        </li>
      ))}
    </ul>
  );
}

/** The three counts on one line. */
export function Counts({ summary }: { summary: Summary }) {
  return (
    <span className="counts">
      {VERDICTS.map((verdict) => (
        <span key={verdict} className={summary[verdict] === 0 ? "none" : undefined}>
          <Sign tone={verdict} /> <b>{summary[verdict].toLocaleString("en-US")}</b> {verdict}{" "}
        </span>
      ))}
    </span>
  );
}

/** Shares of a whole. One result in thousands still shows. */
export function Meter({ parts }: { parts: [Tone, number][] }) {
  const total = parts.reduce((sum, [, n]) => sum + n, 0);
  const sizes = parts.map(([, n]) => (n === 0 ? 0 : Math.max(n / total, 0.015)));
  const upTo = (end: number) => sizes.slice(0, end).reduce((sum, size) => sum + size, 0);
  return (
    <svg
      className="meter"
      viewBox={`0 0 ${upTo(sizes.length) || 1} 1`}
      preserveAspectRatio="none"
      aria-hidden="true"
    >
      {parts.map(([tone], index) => (
        <rect key={tone} className={tone} x={upTo(index)} width={sizes[index]} height="1" />
      ))}
    </svg>
  );
}
