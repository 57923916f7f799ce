import { once } from "node:events";
import { createServer, type RequestListener, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf, UserError } from "../../domain/errors.ts";

export interface Listener {
  port: number;
  /** A later handler takes the place of an earlier one. */
  serve(handler: RequestListener): void;
  /** Lets the requests under way finish, for a while. Event streams are cut at once, and their clients resume. */
  close(): Promise<void>;
}

export const EVENT_STREAM = "text/event-stream";

const DRAIN_MS = 5000;
const DRAIN_POLL_MS = 50;
/** Longer than a proxy in front keeps an idle connection, so that it never writes to one that we are closing. */
const KEEP_ALIVE_MS = 75_000;

/** Takes the port at once, so that a taken one is found before anything slow starts. Requests wait for `serve`. */
export async function listen(
  { host, port }: { host: string; port: number },
  portVariable = "ASSAY_PORT",
): Promise<Listener> {
  let serveFirst: Listener["serve"] = () => {};
  let ready = new Promise<RequestListener>((resolve) => {
    serveFirst = resolve;
  });
  const underWay = new Set<ServerResponse>();
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    underWay.add(response.once("close", () => underWay.delete(response)));
    void ready.then((handler) => handler(request, response));
  });
  await once(server.listen(port, host), "listening").catch((error: NodeJS.ErrnoException) => {
    throw new UserError(
      error.code === "EADDRINUSE"
        ? `Port ${port} on ${host} is already in use. Stop what listens there, or set ${portVariable} (0 takes a free port).`
        : `Cannot listen on ${host}, port ${port} (${messageOf(error)}). Check ASSAY_HOST and ${portVariable}.`,
    );
  });
  return {
    port: (server.address() as AddressInfo).port,
    serve(handler) {
      serveFirst(handler);
      ready = Promise.resolve(handler);
    },
    async close() {
      const timer = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
      const polling = setInterval(() => {
        server.closeIdleConnections();
        for (const response of underWay) if (response.getHeader("Content-Type") === EVENT_STREAM) response.destroy();
      }, DRAIN_POLL_MS);
      await new Promise((closed) => server.close(closed));
      clearInterval(polling);
      clearTimeout(timer);
    },
  };
}
