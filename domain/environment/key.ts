import { createHash } from "node:crypto";
import { type EnvironmentPlan, setUpScript } from "./plan.ts";
import type { LayerOrder, SidePlan } from "./types.ts";

/** Raise it when a layer that an earlier release stored would be wrong for this one. */
const LAYER_FORMAT = 1;

/** A commit with its plan. */
export interface PlannedCommit {
  commit: string;
  plan: EnvironmentPlan;
  /** Equal for commits whose set-ups install the same. */
  digest: string;
}

const hash = (parts: unknown[]) => createHash("sha256").update(JSON.stringify(parts)).digest("hex");

/** `versionOf` gives a file's mode and object id. `withheld` is the key of the filters that shape the clone. */
export function digestOf(plan: EnvironmentPlan, versionOf: (path: string) => unknown, withheld = ""): string {
  if (plan.setup === null) return "";
  const files = plan.keyFiles.map((path) => [path, versionOf(path)]);
  return hash([setUpScript(plan), plan.toolchains, plan.variables.setUp, plan.path, files, withheld]);
}

/** The name that a layer is stored under. Workers with other toolchains get other names. */
export function layerKey({ owner, digest }: Pick<LayerOrder, "owner" | "digest">, versions: Record<string, string>) {
  return hash([LAYER_FORMAT, owner, digest, Object.entries(versions).sort()]);
}

/**
 * The commit to set up for each side. A shared layer is only ever made from a commit of the base branch.
 * The head is set up itself only where no such commit would install the same.
 */
export function chooseSources({ tip, mergeBase, head }: Record<"tip" | "mergeBase" | "head", PlannedCommit>) {
  const onBranch = ({ digest }: PlannedCommit) => [tip, mergeBase].find((each) => each.digest === digest);
  const shared = onBranch(head);
  return { base: onBranch(mergeBase) ?? mergeBase, head: shared ?? head, isHeadShared: shared !== undefined };
}

export function planSide({ commit, plan, digest }: PlannedCommit, owner: string[]): SidePlan {
  const { toolchains, programs, variables, path } = plan;
  const order = { commit, owner, digest, script: setUpScript(plan), toolchains, programs, variables: variables.setUp };
  return {
    order: plan.setup === null ? null : order,
    toolchains: plan.laterToolchains,
    variables: variables.offline,
    path,
  };
}
