import type { Db } from "../../infra/db/database.ts";
import { findPullByNumber } from "../../infra/db/pulls.ts";
import type { RunContext } from "../../infra/db/runs.ts";
import type { Pull } from "../../infra/db/schema/pulls.ts";

/** The pull request that an earlier run of the task opened, while it is open. A follow-up builds on it. */
export async function findOpenFixPull(db: Db, { repository, task }: RunContext): Promise<Pull | undefined> {
  const pull = task.fixPullNumber === null ? undefined : await findPullByNumber(db, repository.id, task.fixPullNumber);
  return pull?.state === "open" ? pull : undefined;
}
