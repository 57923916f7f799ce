import { createServer, type IncomingMessage, type RequestListener } from "node:http";
import type { Duplex } from "node:stream";
import { type SecureContext, TLSSocket } from "node:tls";
import { LRUCache } from "lru-cache";
import type { CertificateAuthority } from "./certificates.ts";

const TLS_HANDSHAKE = 0x16;
const MAX_CERTIFICATES = 64;
const MAX_HOST_LENGTH = 253;

/**
 * An HTTP proxy that opens no tunnel: it accepts each CONNECT, ends TLS itself, and gives every request to `onRequest`.
 * It accepts unlisted hosts too, since clients retry a failed CONNECT for minutes, and never a 403.
 * Returns what takes a connection. A client that skips the proxy reaches it under one of `directHosts`.
 */
export function proxyServer(
  authority: CertificateAuthority,
  directHosts: string[],
  onRequest: RequestListener,
): (connection: Duplex) => void {
  const certificates = new LRUCache<string, Promise<SecureContext>>({ max: MAX_CERTIFICATES });
  /** Those that are a tunnel or have had a request. A CONNECT there would start a second parser, and Node would throw. */
  const used = new WeakSet<Duplex>();
  const onEachRequest: RequestListener = (request, response) => {
    used.add(request.socket);
    onRequest(request, response);
  };
  // Node would itself answer a request with no Host or an unknown Expect, and leave its connection unmarked.
  const server = createServer({ keepAliveTimeout: 0, requireHostHeader: false }, onEachRequest);
  server.on("checkExpectation", onEachRequest);

  function certificateFor(hosts: string[]): Promise<SecureContext> {
    const certificate = certificates.get(hosts.join()) ?? authority.issue(hosts);
    certificates.set(hosts.join(), certificate);
    return certificate;
  }

  async function serve(connection: Duplex, hosts: string[]): Promise<void> {
    await new Promise((resolve) => connection.once("readable", resolve));
    const start: Buffer | null = connection.read();
    if (start === null) return void connection.destroy();
    connection.unshift(start);
    if (start[0] !== TLS_HANDSHAKE) return void server.emit("connection", connection);
    const secureContext = await certificateFor(hosts);
    if (connection.destroyed) return;
    const secure = new TLSSocket(connection, { isServer: true, secureContext, ALPNProtocols: ["http/1.1"] });
    used.add(secure.on("error", () => connection.destroy()).on("close", () => connection.destroy()));
    server.emit("connection", secure);
  }

  function accept(connection: Duplex, hosts: string[]): void {
    const drop = () => connection.destroy();
    serve(connection.on("error", drop), hosts).catch(drop);
  }

  server.on("connect", ({ url = "" }: IncomingMessage, connection: Duplex, head: Buffer) => {
    const host = URL.canParse(`https://${url}`) ? new URL(`https://${url}`).hostname : "";
    if (host === "" || host.length > MAX_HOST_LENGTH || used.has(connection)) return void connection.destroy();
    used.add(connection);
    connection.write("HTTP/1.1 200 Connection established\r\n\r\n");
    if (head.length > 0) connection.unshift(head);
    accept(connection, [host]);
  });

  return (connection) => accept(connection, ["localhost", ...directHosts]);
}
