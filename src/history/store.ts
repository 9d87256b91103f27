import { z } from "zod";
import { MustdenyError } from "../core/errors.ts";
import type { Project } from "../project/project.ts";
import { createSecrets } from "../project/secrets.ts";
import { duration, secretReference } from "../project/values.ts";
import type { Database } from "./database.ts";
import { migrate } from "./migrations.ts";

const POSTGRES_URL = /^postgres(ql)?:\/\//;
const DAY_MS = 86_400_000;
const NO_URL = "must be a postgres:// URL, or a reference to one such as env:DATABASE_URL";

export const historySection = z.strictObject({
  url: z
    .string()
    .refine((url) => POSTGRES_URL.test(url) || secretReference.safeParse(url).success, NO_URL)
    .optional()
    .describe("A PostgreSQL URL, or a secret reference to one. The default is SQLite."),
  // 6m is six minutes, and pruning cannot be undone.
  keep: duration
    .refine((ms) => ms >= DAY_MS, "must be at least 1d")
    .optional()
    .describe("Prune runs older than this, such as 90d."),
  shards: z
    .strictObject({
      count: z.int().min(1).max(256).default(8).describe("How many parts the logs are split into."),
      minBytes: z
        .int()
        .min(0)
        .optional()
        .describe("Smaller logs stay whole. The default is 64 MiB."),
    })
    .prefault({})
    .describe("How a policy replay is shared between workers on PostgreSQL."),
});

export function historySettings(project: Project) {
  return project.section("history", historySection);
}

/** One project's share of a database. Every query of it is bound to `project`. */
export interface Store {
  db: Database;
  project: string;
  /** Set on PostgreSQL. It may hold a password. */
  url?: string;
  keepMs?: number;
}

async function resolveUrl(project: Project, given?: string): Promise<string | undefined> {
  if (given === undefined || POSTGRES_URL.test(given)) return given;
  const place = { key: "history.url", locate: () => project.locate(["history", "url"]) };
  const url = await createSecrets(project.directory).resolve(given, place);
  if (POSTGRES_URL.test(url)) return url;
  throw new MustdenyError("config", `history.url reads ${given}, which is no postgres:// URL.`, {
    location: place.locate(),
  });
}

/** Checks the `history` section now, and returns a function that opens the store when needed. */
async function storeOpener(project: Project): Promise<() => Promise<Store>> {
  const settings = historySettings(project);
  const url = await resolveUrl(project, settings.url);
  return async () => {
    const db = url
      ? await (await import("./postgres.ts")).openPostgres(url)
      : await (await import("./sqlite.ts")).openSqlite(project.resolve(".mustdeny"));
    await migrate(db).catch(async (error) => {
      await db.close();
      throw error;
    });
    // Without a `name`, the local history must outlast a renaming of the folder.
    return { db, url, project: url || project.named ? project.name : "", keepMs: settings.keep };
  };
}

export async function openStore(project: Project): Promise<Store> {
  return (await storeOpener(project))();
}

/** `use` gets a function that opens the store on its first call, so what needs none opens none. */
export async function withLazyStore<T>(
  project: Project,
  use: (store: () => Promise<Store>) => Promise<T>,
): Promise<T> {
  const open = await storeOpener(project);
  let opened: Promise<Store> | undefined;
  try {
    return await use(() => (opened ??= open()));
  } finally {
    await opened?.then(({ db }) => db.close()).catch(() => {});
  }
}

export function withStore<T>(project: Project, use: (store: Store) => Promise<T>): Promise<T> {
  return withLazyStore(project, async (store) => use(await store()));
}
