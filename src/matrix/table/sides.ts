import type { Side } from "../../core/evidence/matrix.ts";

const ALLOW = "allow(?:ed|s)?|permit(?:ted|s)?|grant(?:ed)?|yes|y|true|ok|✓|✔|✅";
const DENY =
  "den(?:y|ied|ies)|not[ _-](?:allowed|permitted)|disallow(?:ed)?|forbid(?:den)?|block(?:ed)?|" +
  "prohibited|refused?|no access|never|no|n|false|✗|✘|❌";
const CONDITION =
  "(?:if|when|unless|for|under|over|above|below|up to|at (?:least|most|or)|(?:less|more) than|" +
  "otherwise|else)\\b|[<>≤≥]";
const NEEDS = "(?:needs?|requires?|(?:allow(?:ed)? |only )?with|on|upon)[ _-]";

const PLAIN = new RegExp(`^(?:(${ALLOW})|${DENY})$`, "i");
const APPROVAL = new RegExp(
  `^(?:${NEEDS})?(?:an? )?approval(?:[ _-](?:required|needed))?` +
    "(?:(?: ?[:(–—=-] ?| (?:by|from|of) | )([^;]*?)\\)?)?$",
  "i",
);
const ROLE_FIRST = new RegExp(
  `^(?!.*\\b(?:no|not|without|never|${DENY})\\b)(?:${NEEDS})?([^;:,]+?) approval(?: required| needed)?$`,
  "i",
);
const NO_ROLE = new RegExp(`^(?:(?:not|no|none)\\b|(?:${ALLOW}|${DENY})$)`, "i");
const CONDITION_LAST = new RegExp(
  `^(.+?)(?:(?:[:,]| [–—-])? \\(?|(?=[<>≤≥]))((?:${CONDITION}).*?)\\)?$`,
  "i",
);
const BRACKETED = /^(.+?) \((.+)\)$/;
const CONDITION_FIRST = /^(?:(otherwise|else),? |(.+?) ?(?::|->|→) ?)(.+)$/i;
const BETWEEN_SIDES = /[;\n|]| \/ |, | (?=(?:else|otherwise) +[a-z])/i;
const MAX_CELL_LENGTH = 500;

/** A name without its letter case and word separators: "Finance Lead" is "finance-lead". */
export function nameKey(name: string): string {
  return name
    .normalize("NFC")
    .toLowerCase()
    .replace(/[\s_-]+/g, " ")
    .trim();
}

/** "allow", "Denied", "needs approval", "approval: finance". */
export function parseVerdict(text: string): Side | undefined {
  if (text.length > MAX_CELL_LENGTH) return undefined;
  const words = text
    .normalize("NFKC")
    .replace(/\s+/g, " ")
    .trim()
    .replace(/(\.|\uFE0F)$/, "");
  const plain = PLAIN.exec(words);
  if (plain) return { access: plain[1] ? "allow" : "deny" };
  const approval = APPROVAL.exec(words) ?? ROLE_FIRST.exec(words);
  if (!approval || NO_ROLE.test(approval[1] ?? "")) return undefined;
  return approval[1] ? { access: "approval", approver: approval[1] } : { access: "approval" };
}

function parseSide(text: string): Side | undefined {
  const conditional = (verdict?: string, when?: string) => {
    const side = verdict === undefined ? undefined : parseVerdict(verdict);
    return (
      side && { ...side, when: when?.replace(/^(if|when) /i, "").replace(/^else$/i, "otherwise") }
    );
  };
  const last = CONDITION_LAST.exec(text);
  const first = CONDITION_FIRST.exec(text);
  const bracketed = BRACKETED.exec(text);
  return (
    conditional(last?.[1], last?.[2]) ??
    parseVerdict(text) ??
    conditional(first?.[3], first?.[1] ?? first?.[2]) ??
    conditional(bracketed?.[1], bracketed?.[2])
  );
}

/** The sides of a cell, or what is wrong with it, worded to follow the cell's name. */
export function parseCell(text: string): Side[] | string {
  if (!text.trim()) return "is empty";
  const plain = PLAIN.test(text) && parseVerdict(text);
  if (plain) return [plain];
  if (text.length > MAX_CELL_LENGTH) return `is longer than ${MAX_CELL_LENGTH} characters`;
  const tidy = (part: string) => part.replace(/\s+/g, " ").trim();
  const parts = text.split(BETWEEN_SIDES).map(tidy).filter(Boolean);
  const split = parts.map(parseSide).filter((side) => side !== undefined);
  const whole = split.length === parts.length ? undefined : parseSide(tidy(text));
  const sides = whole ? [whole] : split;
  const says = `says "${tidy(text)}"`;
  if (sides.length === 0 || (!whole && split.length < parts.length)) {
    return `${says}, which is not allow, deny or approval`;
  }
  if (sides.length === 1) return sides[0]?.when ? `${says}, but not what holds otherwise` : sides;
  const named = sides.map((side) => ({ ...side, when: side.when ?? "otherwise" }));
  const conditions = new Set(named.map(({ when }) => nameKey(when)));
  return conditions.size < named.length ? `${says}, but each side needs its own condition` : named;
}

/** A verdict as a probe's `expect` writes it. */
export function formatVerdict({ access, approver }: Side): string {
  return approver ? `${access}: ${approver}` : access;
}
