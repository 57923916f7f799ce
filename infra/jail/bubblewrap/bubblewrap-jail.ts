import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { PLATFORM } from "../../../domain/environment/toolchains.ts";
import { messageOf, UserError } from "../../../domain/errors.ts";
import { JAIL_PATHS } from "../../../domain/jail-protocol.ts";
import { findRealPath, isWithin, packageRoot } from "../../system/files.ts";
import { HostToolchains } from "../host-toolchains/host-toolchains.ts";
import { JAIL_PROGRAMS, type Jail } from "../jail.ts";
import { withToolchainSettings } from "../toolchain-settings.ts";
import { versionReader } from "../toolchain-versions.ts";
import { CheckoutCache } from "./checkout-cache.ts";
import { isOpenToJail } from "./copy-readable.ts";
import { explainFailure } from "./explain-failure.ts";
import type { HostSettings } from "./host-settings.ts";
import { chownToJailUser } from "./jail-user.ts";
import { LayerCache } from "./layer-cache.ts";
import { type Mount, SYSTEM_PATHS } from "./layout.ts";
import { nodeFiles } from "./node-files.ts";
import { runJob } from "./run-job.ts";
import { SpareClones } from "./spare-clones.ts";
import { type Launch, startBubblewrap } from "./start-bubblewrap.ts";
import { removeUnusedCopies, toolMounts } from "./tool-mounts.ts";
import { describePlatform, mountToolchains } from "./toolchain-mounts.ts";
import { removeOrphanedWorkspaces, withWorkspace } from "./workspace.ts";

/** Starts an empty jail, and returns the error if that fails. */
function selfTest(launch: Launch, settings: HostSettings): Promise<string | undefined> {
  return withWorkspace(settings.workspaces, async (workspace) => {
    const jail = await startBubblewrap(workspace, launch, "exit 0");
    jail.stdout.resume();
    const { code, errorOutput } = await jail.ended;
    return code === 0 ? undefined : errorOutput || `bubblewrap ended with status ${code}`;
  }).catch(messageOf);
}

async function getWorkingLaunch(program: string, settings: HostSettings): Promise<Launch> {
  const launch = { program, forbidsUserNamespaces: true, mounts: [], home: settings.home };
  let failure = await selfTest(launch, settings);
  // Bubblewrap has this option from version 0.8, and only when it is not installed setuid.
  if (failure && /--disable-userns|max_user_namespaces/.test(failure)) {
    launch.forbidsUserNamespaces = false;
    failure = await selfTest(launch, settings);
  }
  if (failure) throw new UserError(explainFailure(failure));
  return launch;
}

/** Looked up for each run, since a link among them may lead somewhere new. */
function listedMounts({ mounts }: HostSettings): Mount[] {
  return mounts.map((target) => {
    const source = findRealPath(target);
    if (!source) throw new UserError(`ASSAY_JAIL_MOUNTS lists ${target}, which is gone. Restore it or take it out.`);
    // A symlink that is already visible inside cannot be mounted over, so its target is mounted.
    const isVisible = [...SYSTEM_PATHS, ...mounts].some((folder) => folder !== target && isWithin(target, folder));
    return { source, target: isVisible ? source : target };
  });
}

/** Starts a jail, and finds what every other needs from this machine. */
async function proveHost(bubblewrap: string, settings: HostSettings, programsFolder: string) {
  const [launch, node, isOpen] = await Promise.all([
    getWorkingLaunch(bubblewrap, settings),
    nodeFiles(process.execPath),
    isOpenToJail(programsFolder),
  ]);
  let overlays: Promise<boolean> | undefined;
  return {
    launch,
    programs: [...node, { source: programsFolder, target: JAIL_PROGRAMS, isOpen }],
    hasOverlays: () => (overlays ??= canOverlay(launch, settings.workspaces)),
  };
}

/** A process that serves many commands opens a jail for each, and tests the machine once. */
const provenHosts = new Map<string, Awaited<ReturnType<typeof proveHost>>>();

export async function openBubblewrapJail(bubblewrap: string, settings: HostSettings, env = process.env): Promise<Jail> {
  const entry = findRealPath(join(packageRoot, "dist/reviewer/entry.cjs"));
  if (!entry) throw new UserError("The jail's programs are not built. Run: npm run build");
  if (!existsSync(`/proc/self/task/${process.pid}/children`)) {
    throw new UserError("The jail's caps need a Linux kernel built with CONFIG_PROC_CHILDREN, as distributions' are.");
  }
  const key = JSON.stringify([bubblewrap, settings.workspaces, settings.home]);
  const host = provenHosts.get(key) ?? (await proveHost(bubblewrap, settings, dirname(entry)));
  provenHosts.set(key, host);
  const { launch, programs, hasOverlays } = host;
  const cache = new CheckoutCache(settings.workspaces, hasOverlays);
  const spares = new SpareClones(settings.workspaces);
  const layers = new LayerCache(settings.workspaces, { ...launch, mounts: programs }, hasOverlays);
  const hostToolchains = new HostToolchains(env);
  const readVersions = versionReader((spec) => jail.run(spec));
  const jail: Jail = {
    run: (spec) =>
      cache.withLayer(spec, (lower) =>
        layers.withUnpacked(spec.environment?.layer, spec.signal, (unpacked) =>
          withWorkspace(settings.workspaces, async (workspace) => {
            const tools = await toolMounts(spec.tools, settings.workspaces);
            const found = await hostToolchains.get(spec.environment?.toolchains ?? []);
            const toolchains = await mountToolchains(found, workspace, settings);
            return runJob(
              workspace,
              { ...launch, mounts: [...programs, ...tools, ...toolchains.mounts, ...listedMounts(settings)] },
              withToolchainSettings(spec, toolchains),
              { lower, unpacked, spares },
            );
          }),
        ),
      ),
    async toolchainVersions(toolchains) {
      const found = await hostToolchains.get(toolchains);
      const versions = await readVersions(toolchains, found.map(({ stamp }) => stamp).join("\n"));
      return { ...versions, [PLATFORM]: await describePlatform(found) };
    },
    async removeOrphans() {
      await removeOrphanedWorkspaces(settings.workspaces);
      await removeUnusedCopies(settings.workspaces);
      await cache.evict();
      await layers.evict();
    },
  };
  return jail;
}

/** Some file systems take the mount, but cannot record that a folder was replaced. */
const OVERLAY_TEST = `cd ${JAIL_PATHS.clone} && git --version && rm -r folder && mkdir folder && test ! -e folder/inner`;

/** Whether this bubblewrap, kernel and file system can mount a clone as an overlay on a cached checkout. */
function canOverlay(launch: Launch, workspaces: string): Promise<boolean> {
  return withWorkspace(workspaces, async (workspace) => {
    const lower = join(workspace, "lower");
    await mkdir(join(lower, "folder", "inner"), { recursive: true });
    await Promise.all([chownToJailUser(lower), chownToJailUser(join(workspace, "writable"))]);
    const jail = await startBubblewrap(workspace, { ...launch, overlays: { clone: [lower] } }, OVERLAY_TEST);
    jail.stdout.resume();
    return (await jail.ended).code === 0;
  }).catch(() => false);
}
