import { randomUUID } from "node:crypto";
import { parseExtraAnalyzers } from "../../domain/analyzers/linters/registry.ts";
import { withoutQueryData } from "../../domain/errors.ts";
import { readEnvironmentBytes } from "../../infra/config/read-config.ts";
import type { Db } from "../../infra/db/database.ts";
import { addLocalRepository, forgetLocalReviews } from "../../infra/db/local-review.ts";
import type { RunScope } from "../../infra/db/runs.ts";
import type { Repository } from "../../infra/db/schema/repositories.ts";
import type { Run } from "../../infra/db/schema/tasks.ts";
import { LayerStore } from "../../infra/environments/layer-store.ts";
import type { LocalRepository } from "../../infra/git/local-repository.ts";
import { type Mirror, mirrorOf } from "../../infra/git/mirror.ts";
import { Remote } from "../../infra/git/remote.ts";
import type { Jail } from "../../infra/jail/jail.ts";
import { assayHome } from "../../infra/system/home.ts";
import type { LocalWorker } from "../../worker/local-worker.ts";
import type { Watch } from "../progress.ts";
import type { ModelAccess } from "./model-access.ts";

export interface LocalRun extends ModelAccess, Watch {
  source: LocalRepository;
  /** Holds the mirror. */
  dataFolder: string;
  /** Set for a pull request on a forge. */
  forge?: Pick<Parameters<LocalWorker["run"]>[0], "readDiscussion" | "authorWrites">;
}

export interface LocalSteps<Result> {
  createRun(db: Db, repository: Repository, mirror: Mirror): Promise<Run>;
  readResult(db: Db, runId: string): Promise<Result>;
}

/** Creates a run on a plain git repository, and runs the service's own workflow on it. */
export async function runLocally<Result>(
  { source, dataFolder, upstreams, forge, progress, signal }: LocalRun,
  worker: LocalWorker,
  jail: Jail,
  steps: LocalSteps<Result>,
  /** Runs with the same id share a mirror. */
  id = randomUUID(),
): Promise<Result> {
  const { db, log } = worker;
  try {
    await forgetLocalReviews(db);
    const repository = await addLocalRepository(db, { id, url: source.commonFolder });
    const run = await steps.createRun(db, repository, mirrorOf(dataFolder, repository.id));
    const deps = {
      db,
      jail,
      log,
      dataFolder,
      layerStore: new LayerStore(assayHome(), readEnvironmentBytes(process.env)),
      extraAnalyzers: parseExtraAnalyzers(process.env.ASSAY_EXTRA_ANALYZERS),
      publicUrl: null,
      remoteOf: async () => new Remote(repository.url),
      async upstreamsOf(scope: RunScope) {
        const { provider } = scope.run.config;
        return provider ? { [provider]: upstreams[provider] } : upstreams;
      },
      observer: progress,
      ...forge,
    };
    await worker.run(deps, run, signal);
    return await steps.readResult(db, run.id);
  } catch (error) {
    throw withoutQueryData(error);
  } finally {
    // If the database is gone, the next run does this first.
    await forgetLocalReviews(db).catch(() => {});
  }
}
