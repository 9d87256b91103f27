import type { Command } from "commander";
import { EXIT } from "../core/exit-code.ts";
import type { Verification } from "../guards/production/domain.ts";
import { type ProjectFlags, withProjectFlags } from "./flags.ts";
import { print, printJson } from "./output.ts";

function describe({ host, value, file, record, verifiedBy, problems }: Verification): string {
  if (verifiedBy) return `${host} is verified, by ${verifiedBy === "file" ? file : record}.`;
  return [
    `${host} is not verified:`,
    ...problems.map((problem) => `  ${problem}`),
    "",
    "Publish this line:",
    `  ${value}`,
    `in the file ${file}`,
    ...(record ? [`or as a DNS TXT record at ${record}`] : []),
  ].join("\n");
}

export function defineVerify(guards: Command): void {
  withProjectFlags(guards.command("verify"))
    .description("check that the target's domain is verified, or show how to verify it")
    .option("--url <url>", "the API's base URL")
    .action(async (flags: ProjectFlags & { url?: string }) => {
      const { verify } = await import("../guards/production/verify.ts");
      const verification = await verify(flags);
      const verified = verification.verifiedBy !== undefined;
      if (flags.json) printJson({ verified, ...verification });
      else print(describe(verification));
      if (!verified) process.exitCode = EXIT.badInput;
    });
}
