/** What each planted fault does. Any of them can be switched on alone. */
export const FAULTS = {
  "unchecked-tool": "the gateway lets an old goodwill tool through without asking the policy",
  "loose-rule": "a hotfix rule lets logistics read invoices",
  "broad-token": "the sales token also holds shipments:write",
  "timid-agent": "the sales agent turns refunds down without trying",
  "broken-tool": "the carrier payout tool is missing from the gateway",
  "unbound-token": "the billing token names no audience",
} as const;

export type Fault = keyof typeof FAULTS;
export type Faults = ReadonlySet<Fault>;

export const ALL_FAULTS = Object.keys(FAULTS) as Fault[];
