import { spawn } from "node:child_process";
import { decodeText, systemReason } from "../../../project/files.ts";
import { MAX_VALUE_BYTES } from "../hooks.ts";
import { tooLarge } from "../json-copy.ts";
import type { StepOf } from "./schema.ts";
import { asText, fillText, isSecret, PLACEHOLDER, parseOutput, type Values } from "./template.ts";

const SHELL_PART = new RegExp(`${PLACEHOLDER.source}|\\\\.|["']`, "gs");

const variableFor = (name: string) =>
  `MUSTDENY_${name.replace(/([a-z])([A-Z])/g, "$1_$2").replace(/\W/g, "_")}`.toUpperCase();

/** Turns each placeholder into a variable that the shell expands as one word and never runs. */
function shellLine(line: string): string {
  let quote = "";
  return line.replace(SHELL_PART, (part, literal, name) => {
    if (name) {
      const variable = `\${${variableFor(name)}}`;
      return quote === '"' ? variable : `${quote}"${variable}"${quote}`;
    }
    const mark = quote === "'" ? part.at(-1) : part;
    if (mark === quote) quote = "";
    else if (!quote && (part === '"' || part === "'")) quote = part;
    return literal ?? part;
  });
}

export function commandStep(
  step: StepOf<"command">,
  values: Values,
  signal: AbortSignal,
  cwd: string,
): Promise<unknown> {
  const [program = "", ...args] =
    typeof step.command === "string"
      ? ["sh", "-c", shellLine(step.command)]
      : step.command.map((word) => fillText(word, values));
  const env: NodeJS.ProcessEnv = { ...process.env, TRACEPARENT: asText(values.traceparent) };
  for (const [name, value] of Object.entries(values)) env[variableFor(name)] = asText(value);
  for (const [name, value] of Object.entries(step.env ?? {})) env[name] = fillText(value, values);
  const input = Object.entries(values).filter(([name]) => !isSecret(name) && name !== "token");

  return new Promise<Buffer>((resolve, reject) => {
    // A group of its own, so that a time-out also ends what the command started.
    const detached = process.platform !== "win32";
    const child = spawn(program, args, { cwd, env, detached });
    const stop = (reason: Error) => {
      reject(reason);
      try {
        if (child.pid) process.kill(detached ? -child.pid : child.pid, "SIGKILL");
      } catch {
        // It has ended already.
      }
      for (const stream of [child.stdout, child.stderr]) stream.destroy();
    };
    const chunks: Buffer[] = [];
    let [size, complaint] = [0, ""];
    child.stdout.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > MAX_VALUE_BYTES) stop(tooLarge());
      else chunks.push(chunk);
    });
    child.stderr.on("data", (chunk) => {
      complaint = (complaint + chunk).slice(-8192);
    });
    child.stdin.on("error", () => {}).end(JSON.stringify(Object.fromEntries(input)));
    signal.addEventListener("abort", () => stop(signal.reason));
    child.on("error", (error) => reject(new Error(`${program}: ${systemReason(error)}`)));
    child.on("close", (code, killer) => {
      if (code === 0) return resolve(Buffer.concat(chunks));
      const last = complaint.trim().split("\n").at(-1);
      reject(
        new Error(`the command ended with ${killer ?? `status ${code}`}${last && `: ${last}`}`),
      );
    });
  }).then((bytes) => parseOutput(decodeText(bytes, "the command's output")));
}
