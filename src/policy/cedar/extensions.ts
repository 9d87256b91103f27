import { isIPv4, isIPv6 } from "node:net";
import { type Extension, type IpAddress, long, type Quantity } from "./values.ts";

export const MILLISECONDS = { d: 86_400_000n, h: 3_600_000n, m: 60_000n, s: 1000n, ms: 1n };

/** Nothing where the amount overflows 64 bits. */
export function quantity(kind: Quantity["kind"], amount: bigint): Quantity | undefined {
  return long(amount) === undefined ? undefined : { kind, amount };
}

function parseDecimal(text: string): Quantity | undefined {
  const [, sign, whole, fraction] = /^(-?)0*(\d{1,15})\.(\d{1,4})$/.exec(text) ?? [];
  if (!fraction) return undefined;
  return quantity("decimal", BigInt(`${sign}${whole}${fraction.padEnd(4, "0")}`));
}

const DURATION = new RegExp(
  `^(-?)${Object.keys(MILLISECONDS)
    .map((unit) => `(?:0*(\\d{1,19})${unit})?`)
    .join("")}$`,
);

function parseDuration(text: string): Quantity | undefined {
  const [, sign, ...parts] = DURATION.exec(text) ?? [];
  if (!parts.some(Boolean)) return undefined;
  const total = Object.values(MILLISECONDS).reduce(
    (sum, unit, index) => sum + unit * BigInt(parts[index] ?? 0),
    0n,
  );
  return quantity("duration", sign ? -total : total);
}

const DATETIME =
  /^(\d{4}-\d\d-\d\d)(?:T(\d\d:\d\d:\d\d)(\.\d{3})?(?:Z|([+-](?:[01]\d|2[0-3]))([0-5]\d)))?$/;

function parseDatetime(text: string): Quantity | undefined {
  const [, date, time = "00:00:00", fraction = "", hours, minutes] = DATETIME.exec(text) ?? [];
  const local = `${date}T${time}`;
  // Date rolls 30 February and 24:00 over, where Cedar refuses them.
  if (!new Date(`${local}Z`).toJSON()?.startsWith(local)) return undefined;
  const zone = hours ? `${hours}:${minutes}` : "Z";
  return { kind: "datetime", amount: BigInt(Date.parse(local + fraction + zone)) };
}

function hexOfIpv6(host: string): string {
  const [head = "", tail = ""] = host.split("::").map((side) =>
    side
      .split(":")
      .map((group) => (group ? group.padStart(4, "0") : ""))
      .join(""),
  );
  return head + tail.padStart(32 - head.length, "0");
}

/** Stricter than most: no zone, no leading zero, and no IPv4 address inside an IPv6 one. */
function parseIp(text: string): IpAddress | undefined {
  const [, host = "", range] = /^([\d.]+|[\da-f:]+)(?:\/(0|[1-9]\d{0,2}))?$/i.exec(text) ?? [];
  const bits = isIPv4(host) ? 32 : isIPv6(host) ? 128 : undefined;
  const prefix = Number(range ?? bits);
  if (!bits || prefix > bits) return undefined;
  const address =
    bits === 32
      ? host.split(".").reduce((sum, byte) => sum * 256 + Number(byte), 0)
      : `0x${hexOfIpv6(host)}`;
  return { kind: "ipaddr", bits, address: BigInt(address), prefix };
}

const PARSERS = {
  decimal: parseDecimal,
  ipaddr: parseIp,
  datetime: parseDatetime,
  duration: parseDuration,
};

export function isExtensionKind(name: string): name is Extension["kind"] {
  return Object.hasOwn(PARSERS, name);
}

/** What `decimal("1.5")` and its like give, or nothing for text that they refuse. */
export function parseExtension(kind: Extension["kind"], text: string): Extension | undefined {
  return PARSERS[kind](text);
}

/** A call that makes an extension value. */
export interface Construction {
  fn: string;
  args: (string | Construction)[];
}

function ipText({ bits, address, prefix }: IpAddress): string {
  const hex = address.toString(16).padStart(bits / 4, "0");
  const groups = (hex.match(bits === 32 ? /../g : /..../g) ?? []).map((g) => Number(`0x${g}`));
  const host = bits === 32 ? groups.join(".") : groups.map((g) => g.toString(16)).join(":");
  return prefix === bits ? host : `${host}/${prefix}`;
}

export function constructionOf(value: Extension): Construction {
  if (value.kind === "ipaddr") return { fn: "ip", args: [ipText(value)] };
  const { kind, amount } = value;
  const duration = { fn: "duration", args: [`${amount}ms`] };
  if (kind === "duration") return duration;
  if (kind === "decimal") {
    const digits = String(amount < 0n ? -amount : amount).padStart(5, "0");
    const fraction = digits.slice(-4).replace(/0{1,3}$/, "");
    return { fn: kind, args: [`${amount < 0n ? "-" : ""}${digits.slice(0, -4)}.${fraction}`] };
  }
  const text = new Date(Number(amount)).toJSON() ?? "";
  if (DATETIME.test(text)) return { fn: kind, args: [text] };
  return { fn: "offset", args: [{ fn: kind, args: ["1970-01-01"] }, duration] };
}
