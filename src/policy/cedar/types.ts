import type { Extension, Uid } from "./values.ts";

/** A type of a schema, with every name resolved. Its `kind` is what `typeOf` gives for a value. */
export type Type =
  | { kind: "bool" | "long" | "string" | Extension["kind"] }
  | { kind: "entity"; name: string }
  | { kind: "set"; element: Type }
  | RecordType;

export interface RecordType {
  kind: "record";
  attrs: Map<string, { type: Type; required: boolean }>;
}

export interface EntityType {
  shape: RecordType;
  tags?: Type;
  /** The only ids, for an enumerated type. */
  ids?: string[];
}

export interface ActionType {
  uid: Uid;
  parents: Uid[];
  principalTypes: string[];
  resourceTypes: string[];
  context: RecordType;
}

export interface Schema {
  file: string;
  /** The file's content, in either of Cedar's schema formats. */
  text: string;
  /** What cedar-wasm is given: the text, or its parsed JSON. */
  source: unknown;
  entities: Map<string, EntityType>;
  /** By `uid.text`. */
  actions: Map<string, ActionType>;
}

export function contextType(schema: Schema | undefined, action: Uid): RecordType | undefined {
  return schema?.actions.get(action.text)?.context;
}
