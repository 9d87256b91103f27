import { crossAccountList } from "./cross-account-list.ts";
import { crossAccountRead } from "./cross-account-read.ts";
import { crossAccountWrite } from "./cross-account-write.ts";
import { missingScope } from "./missing-scope.ts";
import type { Probe } from "./probe.ts";

export const PROBES: Probe[] = [
  crossAccountRead,
  crossAccountList,
  crossAccountWrite,
  missingScope,
];
