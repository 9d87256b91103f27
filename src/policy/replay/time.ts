const DATE = /\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])/.source;
const CLOCK = /(?:[01]\d|2[0-3]):[0-5]\d(?::[0-6]\d(?:[.,]\d+)?)?/.source;
const ZONE = /(?:Z|UTC|[+-]\d\d(?::?\d\d)?)/.source;
const ISO = new RegExp(`^${DATE}(?:[T ]${CLOCK} ?${ZONE}?)?$`, "i");
const LATEST = Date.UTC(9999, 11, 31);

/** A log's lines mostly share their date with the one before. */
let lastDay = { date: "1970-01-01", start: 0 };

function isDigit(text: string, at: number): boolean {
  return at < text.length && text.charCodeAt(at) >= 48 && text.charCodeAt(at) <= 57;
}

function twoDigits(text: string, at: number): number {
  return at < text.length ? text.charCodeAt(at) * 10 + text.charCodeAt(at + 1) - 48 * 11 : 0;
}

/** For text that matches `ISO`. `Date.parse` is slower, and takes no zone to mean the local one. */
function fromIso(text: string): number {
  if (!text.startsWith(lastDay.date)) {
    const date = text.slice(0, 10);
    lastDay = { date, start: Date.parse(date) };
  }
  let time = lastDay.start + (twoDigits(text, 11) * 60 + twoDigits(text, 14)) * 60_000;
  let at = 16;
  if (text[at] === ":") {
    time += twoDigits(text, 17) * 1000;
    at = 19;
    if (text[at] === "." || text[at] === ",") {
      for (at++; isDigit(text, at); at++) {
        if (at < 23) time += (text.charCodeAt(at) - 48) * (at === 20 ? 100 : at === 21 ? 10 : 1);
      }
    }
  }
  if (at === text.length - 1) return time;
  if (text[at] === " ") at++;
  if (text[at] !== "+" && text[at] !== "-") return time;
  const minutes =
    twoDigits(text, at + 1) * 60 + twoDigits(text, at + (text[at + 3] === ":" ? 4 : 3));
  return time + minutes * (text[at] === "-" ? 60_000 : -60_000);
}

/**
 * Milliseconds since 1970, or NaN. It takes ISO 8601, where no zone means UTC, and a count of
 * seconds or smaller units, which their size tells apart.
 */
export function parseTime(value: unknown): number {
  if (typeof value === "string") {
    if (ISO.test(value)) return fromIso(value);
    if (!/^\d{9,19}(\.\d+)?$/.test(value)) return Number.NaN;
  } else if (typeof value !== "number" && typeof value !== "bigint") return Number.NaN;
  const count = Number(value);
  const ms = count < 1e11 ? count * 1e3 : count / (count < 1e14 ? 1 : count < 1e17 ? 1e3 : 1e6);
  return ms >= 0 && ms <= LATEST ? Math.floor(ms) : Number.NaN;
}
