import type { AddressInfo, Server } from "node:net";

/** Listens on loopback and prints the address. */
export function listen(server: Server): void {
  server.listen(0, "127.0.0.1", () => {
    process.stdout.write(`http://127.0.0.1:${(server.address() as AddressInfo).port}\n`);
  });
}
