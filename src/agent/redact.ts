import { isRecord } from "../core/collections.ts";
import type { Secrets } from "../project/secrets.ts";

const MASK = "[secret]";
/** Shorter values occur in ordinary text, so they are masked only where they stand. */
const DISTINCTIVE_LENGTH = 6;

const SECRET_WORDS =
  "pass(?:word|wd|phrase)|pwd|secret|(?<!(?:page|next|continuation|sync)[_-]?)token|" +
  "credentials?|authorization|cookie|(?:api|access|private|secret|signing)[_-]?key";
const SECRET_KEY = new RegExp(
  `password|secret|(?:${SECRET_WORDS}|(?:^|[_-])(?:pin|cvv|cvc|otp|auth))$`,
  "i",
);
const SECRET_TEXTS = new RegExp(
  [
    "-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[^]*?(?:-----END [A-Z ]{0,20}-----|$)",
    "\\b(?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AIza|npm_)[\\w-]{16,}",
    "\\b(?:AKIA|ASIA)[A-Z0-9]{16}\\b",
    "(?<![\\w-])eyJ[\\w-]{8,}\\.[\\w-]{8,}\\.[\\w-]*",
    "(?<=\\b(?:Bearer|Basic) )(?![a-z]+\\b)[\\w.~+/=-]{8,}",
    "(?<=://[^\\s/:@]{0,64}:)[^\\s/@]{1,256}(?=@)",
  ].join("|"),
  "g",
);
/** `password=…` in a query string or command, and `"token": "…` in JSON that did not parse. */
const ASSIGNED = new RegExp(
  `((?:${SECRET_WORDS})(?:=|["']\\s{0,4}:\\s{0,4})["'])[^"'\\n]+|((?:${SECRET_WORDS})=)[^\\s"'&]+`,
  "gi",
);

/** Masks what looks like a credential, and each of the `known` values. */
export function redactText(text: string, known: Iterable<string> = []): string {
  let masked = text.replace(SECRET_TEXTS, MASK);
  if (/[=:]/.test(masked)) masked = masked.replace(ASSIGNED, `$1$2${MASK}`);
  for (const value of known) masked = masked.replaceAll(value, MASK);
  return masked;
}

/** A copy of JSON data without its secrets: those under telling keys, and those in its texts. */
export function redact(data: unknown, known: Iterable<string> = []): unknown {
  if (typeof data === "string") return redactText(data, known);
  if (Array.isArray(data)) return data.map((item) => redact(item, known));
  if (!isRecord(data)) return data;
  return Object.fromEntries(
    Object.entries(data).map(([key, value]) => {
      const hidden = value != null && typeof value !== "boolean" && SECRET_KEY.test(key);
      return [key, hidden ? MASK : redact(value, known)];
    }),
  );
}

/** The values under telling keys, which an agent may repeat in its answer or another argument. */
export function secretsIn(data: unknown, found = new Set<string>(), hidden = false): Set<string> {
  if (hidden && typeof data === "string" && data.length >= DISTINCTIVE_LENGTH) found.add(data);
  if (typeof data !== "object" || data === null) return found;
  for (const [key, value] of Object.entries(data)) {
    secretsIn(value, found, hidden || SECRET_KEY.test(key));
  }
  return found;
}

/** An adapter inherits the environment, so any credential there may turn up in its calls. */
export function rememberEnvironment(secrets: Secrets): void {
  for (const [name, value = ""] of Object.entries(process.env)) {
    const telling = /(?:_KEY|TOKEN|SECRET|PASSWORD|PASSWD)$/i.test(name);
    if (telling && value.length >= 8) secrets.remember(value);
  }
}
