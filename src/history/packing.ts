import { gunzipSync, gzipSync } from "node:zlib";

export function pack(value: unknown): Buffer {
  return gzipSync(JSON.stringify(value), { level: 3 });
}

export function unpack<T>(body: Buffer | ArrayBuffer): T {
  return JSON.parse(gunzipSync(body).toString());
}
