import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { LOOPBACK } from "../../infra/stack/ports.ts";
import type { Service, ServiceOptions } from "../../infra/stack/service.ts";
import { processTree } from "../support/command.ts";

/** Below the range that the kernel hands out, so that nothing is given the port while its server is down. */
export async function lastingPort(): Promise<number> {
  for (;;) {
    const port = 20_000 + Math.floor(Math.random() * 12_000);
    const server = createServer().listen(port, LOOPBACK);
    if (await once(server, "listening").catch(() => null)) return once(server.close(), "close").then(() => port);
  }
}

export function killIfAlive(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch (error) {
    if (error.code !== "ESRCH") throw error;
  }
}

/** A durable PostgreSQL or Temporal that comes back at the same address. */
export async function startBackend<T extends Service>(start: (options: ServiceOptions) => Promise<T>, folder: string) {
  const options = { folder, durable: true, port: await lastingPort(), progress: () => {} };
  let service = await start(options);
  return {
    first: service,
    async crash(downMs: number) {
      // Each of PostgreSQL's processes leads a group of its own.
      processTree(Number.parseInt(readFileSync(join(folder, "pid"), "utf8"), 10)).forEach(killIfAlive);
      await service.ended;
      await sleep(downMs);
      service = await start(options);
    },
    stop: () => service.stop(),
  };
}
