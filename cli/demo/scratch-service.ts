import { randomBytes } from "node:crypto";
import type { Caller } from "../../api/access.ts";
import { saveModelKey } from "../../api/use-cases/account.ts";
import { addRepository } from "../../api/use-cases/repositories.ts";
import { saveSettings } from "../../api/use-cases/settings.ts";
import { openServices } from "../../app/open-services.ts";
import type { Services } from "../../app/services.ts";
import type { Provider } from "../../domain/providers.ts";
import type { Settings } from "../../domain/settings.ts";
import { readConfig } from "../../infra/config/read-config.ts";
import { withTemporaryDatabase } from "../../infra/db/database.ts";
import { ensureUser } from "../../infra/db/users.ts";
import type { ScratchStack } from "../../infra/stack/scratch-stack.ts";
import { createLog } from "../../infra/system/log.ts";
import { startServiceWorker } from "../../worker/service-worker.ts";

const ADMIN = "you";
const DATABASE = "scratch_service";

export interface ScratchService {
  services: Services;
  caller: Caller;
  repository: { owner: string; repo: string };
}

interface Setup {
  /** A git repository. */
  folder: string;
  modelUrl: string;
  settings: Partial<Settings> & { provider: Provider };
}

/** Runs `use` with a worker and one repository that has reviews on. It takes no setting or key from the environment. */
export function withScratchService<T>(
  stack: ScratchStack,
  { folder, modelUrl, settings }: Setup,
  use: (service: ScratchService) => Promise<T>,
): Promise<T> {
  return withTemporaryDatabase(stack.databaseUrl, DATABASE, async (databaseUrl) => {
    const temporal = { address: stack.temporalAddress, namespace: "default" };
    const { services, close } = await openServices({
      databaseUrl,
      temporal,
      config: {
        ...readConfig({ ASSAY_HOME: stack.scratchFolder, ASSAY_ADMINS: ADMIN }),
        upstreams: { anthropic: modelUrl, openai: modelUrl, openrouter: modelUrl },
      },
      log: createLog(process.env.ASSAY_LOG_LEVEL || "silent"),
      masterKey: { bytes: randomBytes(32), source: "memory" },
    });
    try {
      const worker = await startServiceWorker(services, temporal, () => {});
      return await enroll(services, folder, settings).then(use).finally(worker.stop);
    } finally {
      await close();
    }
  });
}

async function enroll(services: Services, url: string, settings: Setup["settings"]): Promise<ScratchService> {
  const caller: Caller = { user: await ensureUser(services.db, ADMIN), via: "session", scope: "admin" };
  const repository = { owner: "sample", repo: "shop" };
  const key = { key: "made-up-model-key", accept_terms: true };
  await saveModelKey(services, caller, { provider: settings.provider, body: key });
  await addRepository(services, caller, {
    body: { owner: repository.owner, name: repository.repo, forge: "git", url },
  });
  await saveSettings(services, caller, { ...repository, body: { ...settings, accept_terms: true } });
  return { services, caller, repository };
}
