import { once } from "node:events";
import { existsSync } from "node:fs";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { type JailSocket, relaySocketPath, socketPath } from "../domain/jail-protocol.ts";

/** Bubblewrap's jail has the host's socket itself, and a container has its relay's. */
export function connectToHost(socket: JailSocket): Socket {
  const path = existsSync(socketPath(socket)) ? socketPath(socket) : relaySocketPath(socket);
  return connect({ path, allowHalfOpen: true });
}

/** Model clients speak TCP, so a loopback port leads to the model socket. Returns the port's origin. */
export async function listenForModelClients(): Promise<string> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    const proxy = connectToHost("model");
    client.on("error", () => proxy.destroy());
    proxy.on("error", () => client.destroySoon());
    client.pipe(proxy).pipe(client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
