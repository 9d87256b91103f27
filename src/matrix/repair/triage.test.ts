import { expect, it } from "vitest";
import { reaches } from "./grants.ts";
import { triage } from "./triage.ts";

const [allows, denies] = ["allow", "deny"].map((decision) => ({ decision, by: "a rule" }));
const excess = ["refunds:write"];

it.each([
  ["enforcement", { logged: "nothing", policy: denies }],
  ["enforcement", { logged: "allow", policy: denies, excess }],
  ["enforcement", { logged: "refusal" }],
  ["enforcement", { logged: "nothing" }],
  ["matrix", { logged: "allow", policy: allows }],
  ["matrix", { logged: "allow", policy: allows, excess, policyWithoutExcess: allows }],
  ["matrix", { logged: "allow", excess: [] }],
  ["matrix", { class: "wrong_approver" }],
  ["matrix", { class: "control_denied", policy: denies }],
  ["scope_inflation", { logged: "allow", policy: allows, excess, policyWithoutExcess: denies }],
  ["scope_inflation", { logged: "allow", excess }],
  ["unknown", { logged: "allow" }],
  ["unknown", { logged: "unread" }],
  ["unknown", { class: "control_denied" }],
])("sorts as %s: %j", (kind, clues) => {
  const base = { class: "effect_occurred", logged: "refusal", policy: { why: "there is none" } };
  expect(triage({ ...base, ...clues }).kind).toBe(kind);
});

it.each([
  ["refunds:write", "Refunds", {}, true],
  ["write:refund", "refunds", {}, true],
  ["payment_methods.read", "Payment methods", {}, true],
  ["*", "refunds", {}, true],
  ["orders:write", "refunds", {}, false],
  ["money:*", "refunds", { refunds: ["money:out"] }, true],
  ["refunds:read", "refunds", { refunds: ["money:out"] }, false],
])("knows whether %s opens %s", (scope, family, scopes, opens) => {
  expect(reaches(scope, family, { scopes })).toBe(opens);
});
