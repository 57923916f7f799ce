import { once } from "node:events";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { dirname } from "node:path";
import { type GatewayAccess, type JailSocket, relaySocketPath, socketPath } from "../domain/jail-protocol.ts";

/** Bubblewrap's jail has the host's socket itself, and a container has its relay's. */
export function connectToHost(socket: JailSocket): Socket {
  const path = existsSync(socketPath(socket)) ? socketPath(socket) : relaySocketPath(socket);
  return connect({ path, allowHalfOpen: true });
}

/** Clients speak TCP, so a loopback port leads to a socket. Returns the port. */
async function listenFor(socket: JailSocket, address: { host: string; port: number }): Promise<number> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    const host = connectToHost(socket);
    client.on("error", () => host.destroy());
    host.on("error", () => client.destroySoon());
    client.pipe(host).pipe(client);
  });
  await once(server.listen(address), "listening");
  // It must not keep alive a program that shares this process and has nothing left to wait for.
  server.unref();
  return (server.address() as AddressInfo).port;
}

/** Returns the origin that leads to the model socket. */
export async function listenForModelClients(): Promise<string> {
  return `http://127.0.0.1:${await listenFor("model", { host: "127.0.0.1", port: 0 })}`;
}

export async function openWayToGateway({ addresses, files }: GatewayAccess): Promise<void> {
  for (const [path, base64] of Object.entries(files)) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, base64, "base64");
  }
  // An address may be named twice, have a privileged port, or need IPv6. The proxy's own serves in those cases.
  await Promise.allSettled(addresses.map((address) => listenFor("gateway", address)));
}
