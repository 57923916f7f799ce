import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf, UserError } from "../../../domain/errors.ts";
import { packageRoot } from "../../system/files.ts";
import { JAIL_PROGRAMS, type Jail } from "../jail.ts";
import { canOverlay } from "./can-overlay.ts";
import { explainFailure } from "./explain-failure.ts";
import type { HostSettings } from "./host-settings.ts";
import { KeptCheckouts } from "./kept-checkouts.ts";
import { type Mount, SYSTEM_PATHS } from "./layout.ts";
import { nodeFiles } from "./node-files.ts";
import { findRealPath, isWithin } from "./paths.ts";
import { runJob } from "./run-job.ts";
import { type Launch, startBubblewrap } from "./start-bubblewrap.ts";
import { removeUnusedCopies, toolMounts } from "./tool-mounts.ts";
import { removeOrphanedWorkspaces, withWorkspace } from "./workspace.ts";

/** Returns what went wrong when an empty jail was started, if anything did. */
function tryOut(launch: Launch, settings: HostSettings): Promise<string | undefined> {
  return withWorkspace(settings.workspaces, async (workspace) => {
    const jail = await startBubblewrap(workspace, launch, "exit 0");
    jail.stdout.resume();
    const { code, complaint } = await jail.ended;
    return code === 0 ? undefined : complaint || `bubblewrap ended with status ${code}`;
  }).catch(messageOf);
}

async function provenLaunch(program: string, settings: HostSettings): Promise<Launch> {
  const launch = { program, forbidsUserNamespaces: true, mounts: [], home: settings.home };
  let failure = await tryOut(launch, settings);
  // Bubblewrap has this option from version 0.8, and only when it is not installed setuid.
  if (failure && /--disable-userns|max_user_namespaces/.test(failure)) {
    launch.forbidsUserNamespaces = false;
    failure = await tryOut(launch, settings);
  }
  if (failure) throw new UserError(explainFailure(failure));
  return launch;
}

/** Looked up for each run, since a link among them may lead somewhere new. */
function listedMounts({ mounts }: HostSettings): Mount[] {
  return mounts.map((target) => {
    const source = findRealPath(target);
    if (!source) throw new UserError(`ASSAY_JAIL_MOUNTS lists ${target}, which is gone. Restore it or take it out.`);
    // A link that shows inside already cannot be mounted over. What it leads to is what is missing there.
    const shows = [...SYSTEM_PATHS, ...mounts].some((folder) => folder !== target && isWithin(target, folder));
    return { source, target: shows ? source : target };
  });
}

export async function openBubblewrapJail(bubblewrap: string, settings: HostSettings): Promise<Jail> {
  const entry = findRealPath(join(packageRoot, "dist/reviewer/entry.mjs"));
  if (!entry) throw new UserError("The jail's programs are not built. Run: npm run build");
  if (!existsSync(`/proc/self/task/${process.pid}/children`)) {
    throw new UserError("The jail's caps need a Linux kernel built with CONFIG_PROC_CHILDREN, as distributions' are.");
  }
  const [launch, node] = await Promise.all([provenLaunch(bubblewrap, settings), nodeFiles(process.execPath)]);
  const programs = [...node, { source: dirname(entry), target: JAIL_PROGRAMS }];
  let overlays: Promise<boolean> | undefined;
  const kept = new KeptCheckouts(settings.workspaces, () => (overlays ??= canOverlay(launch, settings.workspaces)));
  return {
    run: (spec) =>
      kept.lend(spec.layers, (lower) =>
        withWorkspace(settings.workspaces, async (workspace) => {
          const tools = await toolMounts(spec.tools, settings.workspaces);
          return runJob(
            workspace,
            { ...launch, mounts: [...programs, ...tools, ...listedMounts(settings)] },
            spec,
            lower,
          );
        }),
      ),
    async removeOrphans() {
      await removeOrphanedWorkspaces(settings.workspaces);
      await removeUnusedCopies(settings.workspaces);
      await kept.removeUnwanted();
    },
  };
}
