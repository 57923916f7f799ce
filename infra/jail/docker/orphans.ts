import { lstat, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type Docker from "dockerode";
import { ignoreStatus, removeContainer } from "./engine.ts";
import { DEADLINE_LABEL, isDead, OWNER_LABEL, thisOwner } from "./owner.ts";

export const VOLUME_LABEL = "assay.files";
export const CLONE_PREFIX = `assay-clone-${thisOwner}-`;

const CLONE_NAME = /^assay-clone-(\w+-\d+)-\w{6}$/;
const DAY_MS = 24 * 3600 * 1000;
const WEEK_MS = 7 * DAY_MS;

export async function removeOrphanedContainers(docker: Docker): Promise<void> {
  for (const { Id, Labels } of await docker.listContainers({ all: true, filters: { label: [OWNER_LABEL] } })) {
    const orphaned = isDead(Labels[OWNER_LABEL] ?? "") || Date.parse(Labels[DEADLINE_LABEL] ?? "") < Date.now();
    if (orphaned) await removeContainer(docker.getContainer(Id));
  }
}

/** Clears out the files of past versions. The engine keeps a volume in use, and one still wanted is filled again. */
export async function removeOldVolumes(docker: Docker): Promise<void> {
  const { Volumes } = await docker.listVolumes({ filters: { label: [VOLUME_LABEL], dangling: ["true"] } });
  for (const { Name, Labels } of Volumes ?? []) {
    const isOld = Date.parse(Labels[VOLUME_LABEL] ?? "") < Date.now() - WEEK_MS;
    if (isOld) await docker.getVolume(Name).remove().catch(ignoreStatus(404, 409));
  }
}

export async function removeOrphanedClones(parent: string): Promise<void> {
  for (const name of await readdir(parent)) {
    const owner = CLONE_NAME.exec(name)?.[1];
    if (!owner) continue;
    const stats = await lstat(join(parent, name)).catch(() => undefined);
    if (!stats?.isDirectory() || stats.uid !== process.getuid?.()) continue;
    // A worker in a restarted container cannot look up its earlier pid, so age counts too. No jail needs the host's clone once it has started.
    if (isDead(owner) || stats.mtimeMs < Date.now() - DAY_MS) {
      await rm(join(parent, name), { recursive: true, force: true });
    }
  }
}
