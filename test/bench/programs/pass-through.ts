// The least that a proxy in Node can do: it reads nothing and stores nothing.
import { Agent, createServer, request } from "node:http";
import { listen } from "./listen.ts";

const { hostname, port } = new URL(process.argv[2]);
const agent = new Agent({ keepAlive: true });

listen(
  createServer({ keepAliveTimeout: 0 }, (incoming, outgoing) => {
    const { url: path, method, headers } = incoming;
    incoming.pipe(
      request({ hostname, port, agent, path, method, headers }, (reply) =>
        reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
      ),
    );
  }),
);
