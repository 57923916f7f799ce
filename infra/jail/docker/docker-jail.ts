import { realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import pLimit from "p-limit";
import { PLATFORM } from "../../../domain/environment/toolchains.ts";
import { messageOf, UserError } from "../../../domain/errors.ts";
import { findRealPath, isWithin, packageRoot } from "../../system/files.ts";
import type { HostSettings } from "../bubblewrap/host-settings.ts";
import { DEFAULT_JAIL_LIMITS, JAIL_PROGRAMS, JAIL_TOOLS, type Jail } from "../jail.ts";
import { withToolchainSettings } from "../toolchain-settings.ts";
import { versionReader } from "../toolchain-versions.ts";
import { connectEngine, isEngineUp, waitForEngine } from "./engine.ts";
import { ensureBuiltImage, getImageSettings, getNamedImage } from "./image.ts";
import { removeOldVolumes, removeOrphanedClones, removeOrphanedContainers } from "./orphans.ts";
import { runJob } from "./run-job.ts";
import { describeVolume, type Volume } from "./volumes.ts";

/** Each listed folder's real path, by where it appears. */
function listedFolders({ mounts }: HostSettings): [string, string][] {
  return mounts.map((path) => {
    const source = findRealPath(path);
    if (!source || !statSync(source).isDirectory()) {
      throw new UserError(
        `ASSAY_JAIL_MOUNTS lists ${path}, which is not a folder. The Docker jail takes only folders.`,
      );
    }
    // A symlink that is already visible inside cannot be mounted over, so its target is mounted.
    return [mounts.some((other) => other !== path && isWithin(path, other)) ? source : path, source];
  });
}

/** Runs a trivial job, and returns the error if it fails. */
async function selfTest(jail: Jail, signal: AbortSignal): Promise<string | undefined> {
  let errorOutput = "";
  const result = await jail.run({
    checkout: async () => {},
    command: "git --version",
    limits: { ...DEFAULT_JAIL_LIMITS, seconds: 60 },
    onOutput(_stream, text) {
      errorOutput += text;
    },
    signal,
  });
  if (result.end === "stopped") return `it was stopped for its ${result.reason}`;
  return result.code === 0 ? undefined : errorOutput.trim() || `it ended with status ${result.code}`;
}

export async function openDockerJail(
  settings: HostSettings,
  env: NodeJS.ProcessEnv,
  progress: (line: string) => void,
  signal = new AbortController().signal,
): Promise<Jail> {
  const relay = findRealPath(join(packageRoot, "dist/reviewer/relay.cjs"));
  if (!relay) throw new UserError("The jail's programs are not built. Run: npm run build");
  listedFolders(settings);
  const connection = await connectEngine(env, signal);
  const { docker } = connection;
  const oneAtATime = pLimit(1);
  const recipe = join(packageRoot, "docker/jail.Dockerfile");
  // Looked up for each job: no container holds the image in between, so a rebuild or a prune can take it away.
  const ensureImage = (until: AbortSignal) =>
    env.ASSAY_JAIL_IMAGE
      ? getNamedImage(docker, env.ASSAY_JAIL_IMAGE)
      : oneAtATime(() => ensureBuiltImage(docker, recipe, progress, until));
  await ensureImage(signal);
  const programs = dirname(relay);
  const toolVolumes = new Map<string, Volume>();

  async function volumesFor(tools: Record<string, string>): Promise<Map<string, Volume>> {
    const volumes = new Map([[JAIL_PROGRAMS, await describeVolume(programs)]]);
    for (const [target, source] of listedFolders(settings)) {
      volumes.set(target, await describeVolume(source, findRealPath(settings.home)));
    }
    for (const [name, folder] of Object.entries(tools)) {
      const volume = toolVolumes.get(folder) ?? (await describeVolume(realpathSync(folder)));
      toolVolumes.set(folder, volume);
      volumes.set(`${JAIL_TOOLS}/${name}`, volume);
    }
    return volumes;
  }

  const readVersions = versionReader((spec) => jail.run(spec));
  const jail: Jail = {
    async run(spec) {
      try {
        const engine = { ...connection, image: await ensureImage(spec.signal) };
        const job = spec.environment ? withToolchainSettings(spec, await getImageSettings(docker, engine.image)) : spec;
        return await runJob(engine, settings.workspaces, await volumesFor(spec.tools ?? {}), job);
      } catch (error) {
        await waitForEngine(docker, spec.signal);
        if (spec.signal.aborted) return { end: "stopped", reason: "aborted" };
        throw error;
      }
    },
    async toolchainVersions(toolchains) {
      // An image's id covers its architecture too.
      const image = await ensureImage(new AbortController().signal);
      return { ...(await readVersions(toolchains, image)), [PLATFORM]: `docker ${image}` };
    },
    isReachable: () => isEngineUp(docker),
    async removeOrphans() {
      await removeOrphanedClones(settings.workspaces);
      await removeOrphanedContainers(docker);
      await removeOldVolumes(docker);
    },
  };
  const failure = await selfTest(jail, signal).catch(messageOf);
  if (!failure) return jail;
  throw new UserError(
    `The Docker jail cannot start (${failure.split("\n")[0]}). Its image needs /bin/bash, Node 20 or newer, git, tar and mkfifo.`,
  );
}
