import { groupBy, isRecord } from "../../core/collections.ts";
import { namedEntities } from "../cedar/slice.ts";
import { isTypeName, parseUid, type Uid, uid } from "../cedar/values.ts";
import { gateways } from "../gateways/index.ts";
import { Unreadable, WITHHELD } from "./formats/format.ts";
import type { ReplayJob } from "./job.ts";

type Role = "principal" | "action" | "resource";

const MAX_NAME_LENGTH = 2048;
const MAX_CACHED_CHARACTERS = 1_000_000;

/** Every entity that is stored, or that a rule names. */
function knownEntities({ active, draft, entities }: ReplayJob): Map<string, Uid> {
  const rules = [...active, ...draft];
  const inHeads = rules
    .flatMap(({ principal, action, resource }) => [principal, action, resource])
    .flatMap((head) => head.equals ?? head.in ?? []);
  const stored = [...entities.values()].map((entity) => entity.uid);
  return new Map([...inHeads, ...namedEntities(rules), ...stored].map((one) => [one.text, one]));
}

/** Gives a bare name the mapping's type, else that of the one entity so named, else the usual. */
function bareNames(job: ReplayJob, role: Role, known: Map<string, Uid>): (id: string) => Uid {
  const field = job.fields?.[role];
  const declared = typeof field === "object" ? field.type : undefined;
  if (declared) return (id) => uid(declared, id);
  const isAction = ({ type }: Uid) => /(^|::)Action$/.test(type);
  const peers = [...known.values()].filter((one) => isAction(one) === (role === "action"));
  const byId = groupBy(peers, ({ id }) => id);
  const usual = gateways[job.gateway].types[role];
  const types = [...job.draft.flatMap((rule) => rule[role].is ?? []), ...peers.map((p) => p.type)];
  const type = types.find((name) => `::${name}`.endsWith(`::${usual}`)) ?? usual;
  return (id) => {
    const namesakes = byId.get(id) ?? [];
    const found = namesakes.find((one) => one.type === type) ?? namesakes[0];
    if (found?.type === type || namesakes.length <= 1) return found ?? uid(type, id);
    throw new Unreadable(`${role} is a name of several types: set fields.${role}.type`);
  };
}

/** Reads the entities of a log's lines. With `bare`, a plain name such as `deployer` will do. */
export function nameReaders(job: ReplayJob) {
  const known = knownEntities(job);
  const readerOf = (role: Role) => {
    const complete = bareNames(job, role, known);
    const malformed = new Unreadable(`${role} is no entity, such as Type::"id"`);
    // One object for each entity saves parsing its name, and hashing its text at each look-up.
    const [spelt, named] = [new Map<string, Uid>(), new Map<string, Uid>()];
    let cached = 0;
    const remember = (cache: Map<string, Uid>, key: string, found: Uid | undefined): Uid => {
      if (!found) throw malformed;
      if (key.length > MAX_NAME_LENGTH) throw new Unreadable(`${role} is too long`);
      cached += key.length + 32;
      if (cached > MAX_CACHED_CHARACTERS) {
        for (const each of [spelt, named]) each.clear();
        cached = 0;
      }
      const shared = known.get(found.text) ?? found;
      cache.set(key, shared);
      return shared;
    };
    const read = (json: unknown, bare: boolean): Uid => {
      if (typeof json === "string") {
        const found = spelt.get(json) ?? (bare ? named.get(json) : undefined);
        if (found) return found;
        if (!bare || json.includes('::"')) return remember(spelt, json, parseUid(json));
        return remember(named, json, json === "" ? undefined : complete(json));
      }
      if (bare && Number.isSafeInteger(json)) return read(String(json), bare);
      if (json == null || json === WITHHELD) throw new Unreadable(`${role} is missing`);
      if (!isRecord(json)) throw malformed;
      const { type, id } = isRecord(json.__entity) ? json.__entity : json;
      if (id === undefined || (type === undefined && bare && !isRecord(id))) return read(id, bare);
      if (typeof type !== "string" || typeof id !== "string" || !isTypeName(type)) throw malformed;
      return read(uid(type, id).text, false);
    };
    return read;
  };
  return {
    /** For a caller with a cache of its own. */
    spelt(text: string): Uid | undefined {
      return text.length > MAX_NAME_LENGTH ? undefined : (known.get(text) ?? parseUid(text));
    },
    principal: readerOf("principal"),
    action: readerOf("action"),
    resource: readerOf("resource"),
  };
}
