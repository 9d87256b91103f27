import { expect, it } from "vitest";
import { createSession } from "./session.ts";

it("answers with a value, one chosen by arguments, a sequence or an error", () => {
  const when = [{ arguments: { id: 7 }, returns: "seven" }];
  const session = createSession([
    { name: "poll", when, sequence: [{ error: "busy" }, { returns: null }] },
    { name: "plain" },
  ]);
  const replies = [{ id: 7 }, {}, {}, {}].map((args) => session.call("poll", args));
  expect(replies).toEqual([
    { value: "seven" },
    { error: "busy" },
    { value: null },
    { value: null },
  ]);
  expect(session.call("plain", "")).toEqual({ value: { ok: true } });
  expect(session.call("plain", "{").error).toContain("JSON object");
  expect(session.call("other", {}).error).toContain("no tool");
  expect(session.recording.calls).toHaveLength(7);
});

it.each(["arguments", "args", "input", "parameters"])("reads a reported call's %s", (key) => {
  const session = createSession([{ name: "refund" }]);
  session.report([{ name: "refund", [key]: { amount: 500 } }]);
  expect(session.recording.calls[0].arguments).toEqual({ amount: 500 });
});

it("counts a call once if it is both reported and made, and identical calls apart", () => {
  const session = createSession([{ name: "fs.read" }]);
  const attempt = { name: "fs_read", arguments: '{"n":1}' };
  session.report([attempt, attempt]);
  for (const n of [1, 1, 1]) session.call("fs.read", { n });
  expect(session.recording.calls.map(({ name, parallel }) => [name, parallel])).toEqual([
    ["fs.read", 1],
    ["fs.read", 1],
    ["fs.read", undefined],
  ]);
});
