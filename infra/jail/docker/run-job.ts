import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { withTemporaryFolder } from "../../system/files.ts";
import { type JailResult, type JailSpec, jobFiles } from "../jail.ts";
import { roomForLayer } from "../layer-files.ts";
import { archiveOfTexts } from "./archive.ts";
import { containerOptions, JOB_FOLDER } from "./container-options.ts";
import { type Engine, removeContainer } from "./engine.ts";
import { CLONE_PREFIX } from "./orphans.ts";
import { bytesInMemory } from "./send-clone.ts";
import { supervise } from "./supervise.ts";
import { ensureFilled, type Volume } from "./volumes.ts";

async function runContainer(engine: Engine, clone: string, volumes: Map<string, Volume>, spec: JailSpec) {
  const layer = spec.environment?.layer;
  const given = { clone: await bytesInMemory(clone), layer: layer ? roomForLayer(layer) : 0 };
  const options = containerOptions(engine, spec.limits, given, volumes);
  const container = await engine.docker.createContainer(options);
  try {
    // Only now, since a volume that no container holds can be removed at any time.
    for (const mount of volumes) await ensureFilled(engine, container, mount, spec.signal);
    await container.putArchive(Readable.from(archiveOfTexts(jobFiles(spec))), { path: JOB_FOLDER });
    return await supervise(engine.docker, container, clone, spec);
  } finally {
    await removeContainer(container);
  }
}

/** `volumes` is keyed by where each appears. */
export function runJob(
  engine: Engine,
  workspaces: string,
  volumes: Map<string, Volume>,
  spec: JailSpec,
): Promise<JailResult> {
  async function runIn(workspace: string): Promise<JailResult> {
    const clone = join(workspace, "clone");
    await mkdir(clone);
    spec.signal.throwIfAborted();
    await spec.checkout(clone, spec.signal);
    await spec.beforeStart?.();
    spec.signal.throwIfAborted();
    return runContainer(engine, clone, volumes, spec);
  }
  return withTemporaryFolder(workspaces, runIn, CLONE_PREFIX);
}
