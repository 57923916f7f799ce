import { existsSync, realpathSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { JAIL_PATHS, socketPath } from "../../../domain/jail-protocol.ts";
import { findRealPath, isWithin } from "../../system/files.ts";
import { JAIL_PROGRAMS, JAIL_TOOLS } from "../jail.ts";
import { canEnter } from "./jail-user.ts";

export interface Mount {
  /** A real path on the host. */
  source: string;
  target: string;
  /** Set when the user who runs bubblewrap is known to reach the source. */
  isOpen?: boolean;
}

export const HOSTNAME = "assay-jail";
export const INSIDE_ID = "1000";
/** Where the host's Node appears, with the libraries that it brings along. */
export const NODE_PREFIX = "/opt/assay-node";

/** A folder of links to those of the toolchains' programs that have no folder of their own. */
export const TOOLCHAIN_LINKS = "/opt/toolchains/bin";

/** The folders that the command can write, by their names in the workspace. */
export const WRITABLE = { clone: JAIL_PATHS.clone, home: JAIL_PATHS.home, tmp: "/tmp", shm: "/dev/shm" };

/** The read-only layers under a writable folder, lowest first. Writes never reach them. */
export type Overlays = Partial<Record<keyof typeof WRITABLE, string[]>>;

export interface FolderOptions {
  overlays?: Overlays;
  /** Applies to a clone with no overlay. */
  isCloneReadOnly?: boolean;
}

/** An overlay's work folder. The kernel makes it unreadable, so it lies outside what the disk gauge walks. */
export const overlayWork = (workspace: string, name: string) => join(workspace, `overlay-work-${name}`);

export const ETC_FILES = {
  passwd: `reviewer:x:${INSIDE_ID}:${INSIDE_ID}::${JAIL_PATHS.home}:/bin/bash\n`,
  group: `reviewer:x:${INSIDE_ID}:\n`,
  hosts: `127.0.0.1 localhost ${HOSTNAME}\n`,
};

export const OWN_PATHS = [
  ...Object.values(JAIL_PATHS),
  socketPath("model"),
  socketPath("tools"),
  ...Object.values(WRITABLE),
  JAIL_PROGRAMS,
  JAIL_TOOLS,
  NODE_PREFIX,
  TOOLCHAIN_LINKS,
  "/etc/passwd",
  "/proc",
];

/** Programs and their data, by name: the rest of /usr and /etc is where configuration and sources are kept. */
export const SYSTEM_PATHS = [
  ...["bin", "sbin", "lib", "lib32", "lib64"].flatMap((name) => [`/${name}`, `/usr/${name}`, `/usr/local/${name}`]),
  ...["libexec", "include", "share"].flatMap((name) => [`/usr/${name}`, `/usr/local/${name}`]),
  "/etc/alternatives",
  "/etc/ld.so.cache",
];

/** An empty folder over Assay's home, wherever this mount would show it. */
function hideHome(home: string | undefined, { source, target }: Mount): string[] {
  if (!home || !isWithin(home, source) || !canEnter(dirname(home))) return [];
  const inside = join(target, relative(source, home));
  return ["--tmpfs", inside, "--remount-ro", inside];
}

function readOnly(mounts: Mount[], home: string | undefined): string[] {
  return mounts.flatMap((mount) => ["--ro-bind", mount.source, mount.target, ...hideHome(home, mount)]);
}

/** A folder such as /bin that only leads to another system folder stays a link, which is cheaper than a mount. */
function systemArguments(home: string | undefined): string[] {
  return SYSTEM_PATHS.filter((path) => existsSync(path)).flatMap((target) => {
    const source = realpathSync.native(target);
    if (source !== target && SYSTEM_PATHS.includes(source)) return ["--symlink", source, target];
    return canEnter(dirname(source)) ? readOnly([{ source, target }], home) : [];
  });
}

function writableArguments(workspace: string, { overlays = {}, isCloneReadOnly }: FolderOptions): string[] {
  return Object.entries(WRITABLE).flatMap(([name, target]) => {
    const source = join(workspace, "writable", name);
    const lowers = (overlays[name as keyof Overlays] ?? []).flatMap((lower) => ["--overlay-src", lower]);
    if (lowers.length === 0) return [name === "clone" && isCloneReadOnly ? "--ro-bind" : "--bind", source, target];
    return [...lowers, "--overlay", source, overlayWork(workspace, name), target];
  });
}

/** The jail's whole file system, as arguments for bubblewrap. */
export function layoutArguments(
  workspace: string,
  mounts: Mount[],
  assayHome: string,
  folders: FolderOptions,
): string[] {
  const home = findRealPath(assayHome);
  return [
    ...systemArguments(home),
    ...["--proc", "/proc", "--dev", "/dev"],
    ...writableArguments(workspace, folders),
    ...Object.keys(ETC_FILES).flatMap((name) => ["--ro-bind", join(workspace, name), `/etc/${name}`]),
    ...["--ro-bind", join(workspace, "run"), dirname(JAIL_PATHS.job)],
    ...readOnly(mounts, home),
    ...["--remount-ro", "/dev", "--remount-ro", "/"],
  ];
}
