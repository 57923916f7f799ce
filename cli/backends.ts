import { setTimeout as sleep } from "node:timers/promises";
import type { TemporalAddress } from "../app/open-services.ts";
import { UserError } from "../domain/errors.ts";
import type { Config } from "../infra/config/config.ts";
import { variable } from "../infra/config/read-config.ts";
import type { Db } from "../infra/db/database.ts";
import { findPublicUrl } from "../infra/db/installation.ts";
import type { OnProgress } from "../infra/stack/install/installer.ts";
import {
  findRunningServices,
  HomeInUse,
  type ServiceAddresses,
  type ServiceStack,
  startServiceStack,
  type Wanted,
} from "../infra/stack/service-stack.ts";
import { readTemporalCredentials } from "../infra/temporal/read-credentials.ts";

const MAX_WAIT_MS = 30_000;

export const NOTHING_EMBEDDED: ServiceAddresses = {
  databaseUrl: null,
  temporalAddress: null,
  temporalUi: null,
  temporalProgram: null,
};

/** Servers that another command runs, and that this one must not stop. */
const borrowed = (addresses: ServiceAddresses): ServiceStack => ({
  ...addresses,
  ended: new Promise(() => {}),
  stop: async () => {},
});

/** Uses the embedded services that another command runs on this home, or else starts them. */
export async function joinOrStart(home: string, wanted: Wanted, progress: OnProgress, signal: AbortSignal) {
  if (!wanted.postgres && !wanted.temporal) return borrowed(NOTHING_EMBEDDED);
  const deadline = Date.now() + MAX_WAIT_MS;
  for (;;) {
    const running = await findRunningServices(home);
    if (running) return borrowed(running);
    try {
      return await startServiceStack(home, wanted, progress, signal);
    } catch (error) {
      // The other command is still starting them, or stopping them.
      if (!(error instanceof HomeInUse) || Date.now() > deadline) throw error;
    }
    await sleep(200, undefined, { signal });
  }
}

function getAddress(env: NodeJS.ProcessEnv, name: string, embedded: string | null): string {
  const address = variable(env, name) ?? embedded;
  if (address) return address;
  throw new UserError(`The command that is running on this home uses an outside service. Set ${name} as it does.`);
}

export function databaseUrlOf(env: NodeJS.ProcessEnv, stack: ServiceAddresses): string {
  return getAddress(env, "DATABASE_URL", stack.databaseUrl);
}

export function temporalOf(env: NodeJS.ProcessEnv, stack: ServiceAddresses): TemporalAddress {
  const address = getAddress(env, "TEMPORAL_ADDRESS", stack.temporalAddress);
  if (!variable(env, "TEMPORAL_ADDRESS")) return { address, namespace: "default" };
  return { address, namespace: variable(env, "TEMPORAL_NAMESPACE") ?? "default", ...readTemporalCredentials(env) };
}

/** The address for links from a command that runs no API: ASSAY_PUBLIC_URL, or else the one that the API last had. */
export async function publicUrlOfApi(db: Db, config: Config, env: NodeJS.ProcessEnv): Promise<string> {
  return variable(env, "ASSAY_PUBLIC_URL") ? config.publicUrl : ((await findPublicUrl(db)) ?? config.publicUrl);
}
