import { parseJson } from "../../../domain/json.ts";
import { MAP_INPUT, mapInput } from "../../../domain/map/input.ts";
import { changeMapSchema } from "../../../domain/map/result.ts";
import { getSnapshot } from "../../../infra/db/run-data.ts";
import { getRunContext, type RunScope } from "../../../infra/db/runs.ts";
import { MAP_COMMAND } from "../../../infra/jail/programs.ts";
import { type Dependencies, ensureMirror } from "../../support/dependencies.ts";
import { cloneFor } from "../../support/job-inputs.ts";
import { exitFailure, noUsableAnswer } from "../failures.ts";
import type { Job } from "../job.ts";

/** Finds the functions around the hunks, and the callers and definitions that the agents would look up first. */
export async function mapJob(deps: Dependencies, scope: RunScope): Promise<Job> {
  const [snapshot, { pull }] = await Promise.all([
    getSnapshot(deps.db, scope.run.id),
    getRunContext(deps.db, scope.run.id),
  ]);
  return {
    kind: "command",
    ...MAP_COMMAND,
    files: { [MAP_INPUT]: JSON.stringify(mapInput(snapshot)) },
    // The same clone as a reviewing agent's, so that the first one can take it over.
    ...(await cloneFor(deps, await ensureMirror(deps, scope), scope, snapshot, pull.reviewedSha)),
    read(exit) {
      if (exit.code !== 0) return { failure: exitFailure("command", exit) };
      const map = changeMapSchema.safeParse(parseJson(exit.stdout)).data;
      return map ? { map } : noUsableAnswer("The map of the change was unreadable.");
    },
  };
}
