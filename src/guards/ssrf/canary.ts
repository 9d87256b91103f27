import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { MustdenyError } from "../../core/errors.ts";
import { systemReason } from "../../project/files.ts";
import { hostOf } from "../production/rules.ts";

/** A listener on a non-public address. Whatever reaches it was let through by the target. */
export interface Canary {
  host: string;
  port: number;
  /** A path that no other probe has. `hit` is called when it is asked for. */
  bait(hit: () => void): string;
  /** How many connections began a TLS handshake. Those show no path. */
  handshakes(): number;
  close(): Promise<void>;
}

const TLS_HANDSHAKE = 0x16;

export async function startCanary(address: string): Promise<Canary> {
  const baits = new Map<string, () => void>();
  let handshakes = 0;
  const server = createServer((request, response) => {
    // A target may add to the URL that it was given, so only the first segment counts.
    baits.get(request.url?.match(/\/mustdeny-[\da-f]{24}/)?.[0] ?? "")?.();
    response.writeHead(200, { "content-type": "application/json", connection: "close" }).end("{}");
  });
  server.on("clientError", (error: Error & { rawPacket?: Buffer }, socket) => {
    if (error.rawPacket?.[0] === TLS_HANDSHAKE) handshakes += 1;
    socket.destroy();
  });

  const host = hostOf(`http://${address}`) ?? "";
  try {
    await once(server.listen(Number(address.match(/:(\d+)$/)?.[1] ?? 0), host), "listening");
  } catch (cause) {
    const message = `The canary cannot listen on ${address}: ${systemReason(cause)}.`;
    throw new MustdenyError("config", message, {
      hint: "ssrf.canary must be this machine's address.",
    });
  }
  return {
    host,
    port: (server.address() as AddressInfo).port,
    bait(hit) {
      const path = `/mustdeny-${randomBytes(12).toString("hex")}`;
      baits.set(path, hit);
      return path;
    },
    handshakes: () => handshakes,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
