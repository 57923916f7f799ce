import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";

/** Model clients speak TCP, so a loopback port leads to the jail's one socket. Returns the port's origin. */
export async function openBridge(socketPath: string): Promise<string> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    const proxy = connect({ path: socketPath, allowHalfOpen: true });
    client.on("error", () => proxy.destroy());
    proxy.on("error", () => client.destroySoon());
    client.pipe(proxy).pipe(client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
