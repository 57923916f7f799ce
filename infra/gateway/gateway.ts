import type { Duplex } from "node:stream";
import type { Registries } from "../../domain/environment/registries.ts";
import type { JailSpec } from "../jail/jail.ts";
import { createCertificateAuthority } from "./certificates.ts";
import { Downloader } from "./downloader.ts";
import { proxyServer } from "./proxy-server.ts";
import { RefusalLog } from "./refusals.ts";
import { type GatewayLimits, serveDownloads } from "./serve-downloads.ts";
import { toolSettings } from "./tool-settings.ts";

const DEFAULT_LIMITS: GatewayLimits = { bytes: 8 * 1024 ** 3, requests: 200_000, requestsAtOnce: 512 };

/** A set-up jail's only way out. It lets through downloads from the listed registries, and nothing else. */
export interface Gateway {
  spec: Required<Pick<JailSpec, "gateway">>;
  /** Lines for the end of the set-up's log: what was turned down, each with its fix. Empty if nothing was. */
  refused(): string;
  close(): Promise<void>;
}

/** Opens a gateway for one jail. `env` names the operator's outbound proxy. */
export async function openGateway(
  registries: Registries,
  { env = process.env, limits = {} }: { env?: NodeJS.ProcessEnv; limits?: Partial<GatewayLimits> } = {},
): Promise<Gateway> {
  const authority = await createCertificateAuthority();
  const access = toolSettings(registries, authority);
  const downloader = new Downloader(registries.list, env);
  const refusals = new RefusalLog();
  const onRequest = serveDownloads(registries.list, downloader, { ...DEFAULT_LIMITS, ...limits }, refusals);
  const accept = proxyServer(authority, [...new Set(access.addresses.map(({ host }) => host))], onRequest);
  const connections = new Set<Duplex>();
  let isClosed = false;

  function onConnection(connection: Duplex): void {
    if (isClosed) return void connection.destroy();
    connections.add(connection.on("close", () => connections.delete(connection)));
    accept(connection);
  }

  return {
    spec: { gateway: { access, onConnection } },
    refused: () => refusals.toString(),
    async close() {
      isClosed = true;
      for (const connection of connections) connection.destroy();
      await downloader.close();
    },
  };
}
