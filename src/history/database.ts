import { MustdenyError } from "../core/errors.ts";
import { systemReason } from "../project/files.ts";

type Value = string | number | null | Buffer;

/** SQL that SQLite and PostgreSQL both take, with its values kept apart from its text. */
export class Query {
  readonly pieces: string[] = [""];
  readonly values: Value[] = [];

  text(placeholder: (position: number) => string): string {
    return this.pieces.reduce((text, piece, index) => text + placeholder(index) + piece);
  }
}

/** Values become parameters. A nested Query is spliced in, and `false` stands for nothing. */
export function sql(texts: readonly string[], ...parts: (Value | Query | false)[]): Query {
  const query = new Query();
  const append = (pieces: string[], values: Value[]) => {
    query.pieces.push(`${query.pieces.pop()}${pieces[0]}`, ...pieces.slice(1));
    query.values.push(...values);
  };
  texts.forEach((text, index) => {
    append([text], []);
    const part = parts[index];
    if (part instanceof Query) append(part.pieces, part.values);
    else if (part !== false && part !== undefined) append(["", ""], [part]);
  });
  return query;
}

/** Held until it is released or its process dies, however it dies. */
export interface Lock {
  /** Aborts if the lock is lost with the connection that held it. */
  lost: AbortSignal;
  release(): Promise<void>;
}

export interface Database {
  dialect: "sqlite" | "postgres";
  /** How messages name it. Never a password. */
  name: string;
  all<Row>(query: Query): Promise<Row[]>;
  /**
   * One transaction, in which `rest` runs only if `first` changed a row. Resolves to the number
   * of rows that `first` changed.
   */
  write(first: Query, ...rest: Query[]): Promise<number>;
  /** `transient` marks a name that is used for a while and then never again. */
  tryLock(name: string, options?: { transient: boolean }): Promise<Lock | undefined>;
  close(): Promise<void>;
}

export function storeError(name: string, cause: unknown): MustdenyError {
  if (cause instanceof MustdenyError) return cause;
  const reason = systemReason(cause instanceof AggregateError ? cause.errors[0] : cause);
  return new MustdenyError("store", `Cannot use the store ${name}: ${reason}.`, { cause });
}
