import { symlink } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import { findRealPath, isWithin } from "../../system/files.ts";
import { runSystemCommand, SYSTEM_PATH } from "../../system/processes.ts";
import { findSystemMasks } from "../host-toolchains/finders.ts";
import type { HostToolchain } from "../host-toolchains/host-toolchains.ts";
import type { ToolchainSettings } from "../toolchain-settings.ts";
import { makeOpenFolder } from "./copy-readable.ts";
import type { HostSettings } from "./host-settings.ts";
import { canEnter } from "./jail-user.ts";
import { type Mount, OWN_PATHS, SYSTEM_PATHS, TOOLCHAIN_LINKS } from "./layout.ts";
import { openToolchainFiles } from "./tool-mounts.ts";
import { writeOpenFile } from "./workspace.ts";

const SYSTEM_MOUNTS: Mount[] = SYSTEM_PATHS.map((path) => ({ source: path, target: path }));

/** The fewest mounts that show these toolchains' files, each with its toolchain's stamp. */
export function neededMounts(toolchains: HostToolchain[], settings: Pick<HostSettings, "home" | "workspaces">) {
  const neverShown = [homedir(), settings.home, settings.workspaces].map((path) => findRealPath(path) ?? path);
  const mounts: (Mount & { stamp: string })[] = [];
  const isVisible = (path: string) => [...SYSTEM_MOUNTS, ...mounts].some(({ target }) => isWithin(path, target));
  for (const { parts, stamp } of toolchains) {
    // Sorted, so that a folder comes before what lies in it.
    for (const path of parts.flatMap(({ files = [] }) => files).sort()) {
      const source = findRealPath(path);
      if (!source || neverShown.some((folder) => isWithin(folder, source))) continue;
      // A symlink that is already visible inside cannot be mounted over, so its target is mounted.
      const target = isVisible(path) ? source : path;
      if (!isVisible(target) && !OWN_PATHS.some((own) => isWithin(own, target))) mounts.push({ source, target, stamp });
    }
  }
  return mounts;
}

/** Covers each masked file, and those among the system's folders, wherever the jail would show it. */
async function maskMounts(masks: [string, string][], needed: Mount[], workspace: string): Promise<Mount[]> {
  const mounts: Mount[] = [];
  for (const [real, text] of new Map(
    [...findSystemMasks(), ...masks].map(([path, text]) => [findRealPath(path), text]),
  )) {
    if (!real) continue;
    // Bubblewrap cannot mount in a folder that is closed to the jail's user, who cannot read the file either.
    const shown = canEnter(dirname(real)) ? [...SYSTEM_MOUNTS, ...needed] : needed;
    for (const folder of shown.filter(({ source }) => isWithin(real, source))) {
      const source = join(workspace, `mask-${mounts.length}`);
      await writeOpenFile(source, text);
      mounts.push({ source, target: join(folder.target, relative(folder.source, real)), isOpen: true });
    }
  }
  return mounts;
}

/** What shows the host's toolchains in the jail of this workspace. */
export async function mountToolchains(
  toolchains: HostToolchain[],
  workspace: string,
  settings: HostSettings,
): Promise<ToolchainSettings & { mounts: Mount[] }> {
  if (toolchains.length === 0) return { mounts: await maskMounts([], [], workspace), path: [], variables: {} };
  const parts = toolchains.flatMap((toolchain) => toolchain.parts);
  const links = join(workspace, "toolchain-links");
  await makeOpenFolder(links);
  for (const [name, program] of parts.flatMap(({ programs = {} }) => Object.entries(programs))) {
    await symlink(program, join(links, name));
  }
  const needed = neededMounts(toolchains, settings);
  const opened = needed.map(async ({ source, target, stamp }) => ({
    ...(await openToolchainFiles(source, stamp, settings.workspaces)),
    target,
  }));
  const masks = parts.flatMap((part) => Object.entries(part.masks ?? {}));
  const folders = parts.flatMap(({ path = [] }) => path).filter((folder) => !SYSTEM_PATH.split(":").includes(folder));
  return {
    mounts: [
      { source: links, target: TOOLCHAIN_LINKS, isOpen: true },
      ...(await Promise.all(opened)),
      ...(await maskMounts(masks, needed, workspace)),
    ],
    path: [TOOLCHAIN_LINKS, ...folders],
    variables: Object.assign({}, ...parts.map((part) => part.variables)),
  };
}

/** What an environment depends on besides versions: native code on libc, and a virtual environment on Python's path. */
export async function describePlatform(toolchains: HostToolchain[]): Promise<string> {
  const { stdout: libc } = await runSystemCommand("getconf", ["GNU_LIBC_VERSION"]);
  const folders = toolchains.flatMap(({ parts }) => parts.flatMap(({ path = [] }) => path));
  return ["bubblewrap", process.arch, libc.trim(), ...folders].join(" ");
}
