import { createHash } from "node:crypto";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type Docker from "dockerode";
import { pack } from "tar-stream";
import { archiveOfTexts, type Entry, listTree, writeTree } from "./archive.ts";
import { type Engine, ignoreStatus, removeContainer } from "./engine.ts";
import { removeOrphanedContainers, VOLUME_LABEL } from "./orphans.ts";
import { ownerLabels } from "./owner.ts";

/** Written last, so a volume whose filling was cut short is filled again. */
const FILLED = ".assay-filled";
const RETRY_MS = 200;

/** A copy of a host folder on the engine. Its name changes when the folder does. */
export interface Volume {
  name: string;
  source: string;
  entries: Entry[];
}

export async function describeVolume(source: string, leaveOut?: string): Promise<Volume> {
  const entries = await listTree(source, leaveOut);
  const hash = createHash("sha256");
  // Not the time of modification, which is the same in every npm package.
  for (const { path, stats } of entries) {
    hash.update(path).update(`\0${stats.mode} ${stats.isDirectory() ? "" : `${stats.size} ${stats.ctimeMs}`}\0`);
  }
  return { name: `assay-files-${hash.digest("hex").slice(0, 24)}`, source, entries };
}

export function volumeMount(volume: Volume, target: string, readOnly = true): Docker.MountSettings {
  const options = {
    NoCopy: true,
    Labels: { [VOLUME_LABEL]: new Date().toISOString() },
    DriverConfig: { Name: "local", Options: {} },
  };
  return { Type: "volume", Source: volume.name, Target: target, ReadOnly: readOnly, VolumeOptions: options };
}

async function isFilled(container: Docker.Container, folder: string): Promise<boolean> {
  const answer = await container.infoArchive({ path: `${folder}/${FILLED}` }).catch(ignoreStatus(404));
  answer?.resume();
  return answer !== undefined;
}

async function fill(filler: Docker.Container, path: string, { source, entries }: Volume): Promise<void> {
  if (await isFilled(filler, path)) return;
  const archive = pack();
  const upload = new AbortController();
  try {
    const body = Readable.from(archive).on("error", () => {});
    await Promise.all([
      filler.putArchive(body, { path, abortSignal: upload.signal }),
      writeTree(archive, source, entries),
    ]);
  } catch (error) {
    upload.abort();
    archive.destroy();
    throw error;
  }
  await filler.putArchive(Readable.from(archiveOfTexts({ [FILLED]: "" })), { path });
}

/**
 * Fills a volume that `jail` has mounted at `target`, unless that was done before. The writing goes through a second
 * container, which never starts. The engine gives out its name once, which makes it a lock among workers.
 */
export async function ensureFilled(
  { docker, image }: Engine,
  jail: Docker.Container,
  [target, volume]: [string, Volume],
  signal: AbortSignal,
): Promise<void> {
  while (!(await isFilled(jail, target))) {
    const filler = await docker
      .createContainer({
        name: `${volume.name}-filler`,
        Image: image,
        Entrypoint: ["true"],
        Labels: ownerLabels(0),
        HostConfig: { NetworkMode: "none", Mounts: [volumeMount(volume, "/files", false)] },
      })
      .catch(ignoreStatus(409));
    if (filler) return fill(filler, "/files", volume).finally(() => removeContainer(filler));
    await sleep(RETRY_MS, undefined, { signal });
    await removeOrphanedContainers(docker);
  }
}
