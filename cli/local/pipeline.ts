import type { Report } from "../../domain/report.ts";
import { addLocalReview, reportOf } from "../../infra/db/local-review.ts";
import { borrowLocal } from "../../infra/git/borrow-local.ts";
import type { Jail } from "../../infra/jail/jail.ts";
import type { ScratchStack } from "../../infra/stack/scratch-stack.ts";
import type { LocalChange } from "./local-change.ts";
import { type LocalRun, runLocally } from "./local-run.ts";

/** Files the change as a pull request, and reviews that. */
export function runPipeline(review: LocalChange & LocalRun, stack: ScratchStack, jail: Jail): Promise<Report> {
  const { source, pull, uncommitted, config } = review;
  return runLocally(review, stack, jail, {
    async file(db, repository, mirror) {
      const headSha = await borrowLocal(mirror, source, { base: pull.baseSha, head: pull.headSha, uncommitted });
      return addLocalReview(db, repository, { ...pull, headSha }, config);
    },
    read: reportOf,
  });
}
