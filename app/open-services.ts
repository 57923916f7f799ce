import { Client } from "@temporalio/client";
import { messageOf, UserError } from "../domain/errors.ts";
import type { Config } from "../infra/config/config.ts";
import { connectDatabase } from "../infra/db/database.ts";
import { verifyMasterKey } from "../infra/db/installation.ts";
import type { MasterKey } from "../infra/secrets/master-key.ts";
import type { Log } from "../infra/system/log.ts";
import { temporalConnection } from "../infra/temporal/connection.ts";
import type { TemporalCredentials } from "../infra/temporal/read-credentials.ts";
import type { Services } from "./services.ts";

const CONNECT_DEADLINE_MS = 15_000;

export interface TemporalAddress extends TemporalCredentials {
  address: string;
  namespace: string;
}

export interface ServicesOptions {
  config: Config;
  log: Log;
  masterKey: MasterKey;
  databaseUrl: string;
  temporal: TemporalAddress;
}

/** Temporal is not reached until it is needed, so that the API can start while it is down. */
export function openTemporal({ namespace, ...address }: TemporalAddress): Client {
  return new Client({ connection: temporalConnection(address), namespace });
}

export async function openServices(options: ServicesOptions): Promise<{ services: Services; close(): Promise<void> }> {
  const { config, log, masterKey, databaseUrl } = options;
  const database = await connectDatabase(databaseUrl);
  try {
    const secrets = await verifyMasterKey(database.db, masterKey);
    const temporal = openTemporal(options.temporal);
    return {
      services: { config, db: database.db, log, secrets, temporal },
      close: () => temporal.connection.close().finally(database.close),
    };
  } catch (error) {
    await database.close();
    throw error;
  }
}

/** Rejects unless Temporal knows our namespace and says so in time. */
export async function pingTemporal(temporal: Client, withinMs: number): Promise<void> {
  const { namespace } = temporal.options;
  await temporal.withDeadline(Date.now() + withinMs, () => temporal.workflowService.describeNamespace({ namespace }));
}

export function requireTemporal(temporal: Client, { address, namespace }: TemporalAddress): Promise<void> {
  return pingTemporal(temporal, CONNECT_DEADLINE_MS).catch((error) => {
    throw new UserError(
      `Cannot use the namespace ${namespace} of Temporal at ${address} (${messageOf(error)}). ` +
        "Check TEMPORAL_ADDRESS and TEMPORAL_NAMESPACE, and any TLS settings or API key.",
    );
  });
}
