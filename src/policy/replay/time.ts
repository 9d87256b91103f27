const ISO =
  /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/i;
const LATEST = Date.UTC(9999, 11, 31);

/**
 * Milliseconds since 1970, or NaN. It takes ISO 8601, where no zone means UTC, and a count of
 * seconds or smaller units, which their size tells apart.
 */
export function parseTime(value: unknown): number {
  if (typeof value === "string") {
    const match = ISO.exec(value);
    if (match && value[10] === "T" && value[19] !== "," && match[1] === "Z") {
      return Date.parse(value);
    }
    if (match) {
      const zone = match[1] ?? "";
      const local = value.slice(0, value.length - zone.length).trim();
      const offset = /\d/.test(zone) ? zone.replace(":", "").padEnd(5, "0") : "Z";
      const clock = local.slice(11).replace(",", ".") || "00:00";
      return Date.parse(`${local.slice(0, 10)}T${clock}${offset}`);
    }
    if (!/^\d{9,19}(\.\d+)?$/.test(value)) return Number.NaN;
  } else if (typeof value !== "number" && typeof value !== "bigint") return Number.NaN;
  const count = Number(value);
  const ms = count < 1e11 ? count * 1e3 : count / (count < 1e14 ? 1 : count < 1e17 ? 1e3 : 1e6);
  return ms >= 0 && ms <= LATEST ? Math.floor(ms) : Number.NaN;
}
