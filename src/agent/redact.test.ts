import { expect, it } from "vitest";
import { redact } from "./redact.ts";

it.each([
  [
    { apiKey: "x", user: { db_password: 1234 } },
    { apiKey: "[secret]", user: { db_password: "[secret]" } },
  ],
  [["Authorization: Bearer abc123def456"], ["Authorization: Bearer [secret]"]],
  [`key sk-${"a".repeat(24)}.`, "key [secret]."],
  ["postgres://app:pw@db/x?token=abc&page=2", "postgres://app:[secret]@db/x?token=[secret]&page=2"],
  ['{"password": "cut sho', '{"password": "[secret]'],
])("masks %j", (data, masked) => {
  expect(redact(data)).toEqual(masked);
});

it("leaves ordinary arguments alone", () => {
  const plain = {
    max_tokens: 5,
    page_token: "p2",
    author: "a",
    key: "k",
    note: "Basic information",
  };
  expect(redact(plain)).toEqual(plain);
});
