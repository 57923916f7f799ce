import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { StartError } from "./supervise.ts";

export const LOOPBACK = "127.0.0.1";

const ATTEMPTS = 5;

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, LOOPBACK);
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** Another program can take a port between our finding it free and the service binding it. */
export async function retryOnPortInUse<T>(start: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await start();
    } catch (error) {
      const lostRace = error instanceof StartError && /address (already )?in use/i.test(error.output);
      if (!lostRace || attempt === ATTEMPTS) throw error;
    }
  }
}
