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
  /** Equal if they also compile the same. Without it, a layer's extensions would stay those of its first commit. */
  layerDigest: string;
}

const hash = (parts: unknown[]) => createHash("sha256").update(JSON.stringify(parts)).digest("hex");

/** `versionOf` gives a file's mode and object id. `withheld` is the key of the filters that shape the clone. */
export function digestsOf(plan: EnvironmentPlan, versionOf: (path: string) => unknown, withheld = "") {
  if (plan.setup === null) return { digest: "", layerDigest: "" };
  const versions = (paths: string[]) => paths.map((path) => [path, versionOf(path)]);
  const { toolchains, variables, path, keyFiles, nativeSources } = plan;
  const digest = hash([setUpScript(plan), toolchains, variables.setUp, path, versions(keyFiles), withheld]);
  return { digest, layerDigest: hash([digest, versions(nativeSources)]) };
}

/** How the keys of all of one repository's layers start. `source` is the first part of their `owner`. */
export const layerKeyPrefix = (source: string | undefined) => hash([source]).slice(0, 16);

/** The name that a layer is stored under. Workers with other toolchains get other names. */
export function layerKey({ owner, digest }: Pick<LayerOrder, "owner" | "digest">, versions: Record<string, string>) {
  return layerKeyPrefix(owner[0]) + hash([LAYER_FORMAT, owner, digest, Object.entries(versions).sort()]).slice(16);
}

/**
 * The commit to set up for each side. A shared layer is only ever made from a commit of the base branch.
 * The head is set up itself only where no such commit would install the same. Of two that would, one that also
 * compiles the same is preferred.
 */
export function chooseSources({ tip, mergeBase, head }: Record<"tip" | "mergeBase" | "head", PlannedCommit>) {
  const onBranch = ({ digest, layerDigest }: PlannedCommit) => {
    const alike = [tip, mergeBase].filter((each) => each.digest === digest);
    return alike.find((each) => each.layerDigest === layerDigest) ?? alike[0];
  };
  const shared = onBranch(head);
  return { base: onBranch(mergeBase) ?? mergeBase, head: shared ?? head, isHeadShared: shared !== undefined };
}

export function planSide({ commit, plan, layerDigest: digest }: PlannedCommit, owner: string[]): SidePlan {
  const { toolchains, programs, variables, path } = plan;
  const order = { commit, owner, digest, script: setUpScript(plan), toolchains, programs, variables: variables.setUp };
  return {
    order: plan.setup === null ? null : order,
    toolchains: plan.laterToolchains,
    variables: variables.offline,
    path,
  };
}
