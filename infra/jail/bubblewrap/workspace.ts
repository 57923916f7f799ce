import { spawnSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { chmod, chown, lstat, mkdtemp, readdir, rmdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { runSystemCommand, SYSTEM_PATH } from "../../system/processes.ts";
import { makeOpenFolder } from "./copy-readable.ts";
import { jailUser } from "./jail-user.ts";
import { ETC_FILES, WRITABLE } from "./layout.ts";

/** A workspace's name holds its owner: a process namespace, a process id and that process's start time. */
const NAME = /^assay-jail-(\d+)-(\d+)-(\d+)-\w{6}$/;
/** An owner in another container cannot be looked up, so its workspace stays until no review can still be running. */
const FOREIGN_LIFETIME_MS = 7 * 24 * 3600 * 1000;
/** Well short of the ten days after which cleaners of temporary folders start to take files out. */
export const KEPT_LIFETIME_MS = 3 * 24 * 3600 * 1000;

const kept = new Set<string>();

const processNamespace = () => String(statSync("/proc/self/ns/pid").ino);

function startTimeOf(pid: string): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return fields[0] === "Z" ? undefined : fields[19];
  } catch (error) {
    if (["ENOENT", "ESRCH"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

export async function writeOpenFile(path: string, text: string): Promise<void> {
  await writeFile(path, text);
  await chmod(path, 0o644);
}

/** Neither tool follows a link that it meets, and both cope with trees deeper than a path can name. */
export async function removeWorkspace(workspace: string): Promise<void> {
  kept.delete(workspace);
  const isEmpty = await rmdir(workspace).then(
    () => true,
    () => false,
  );
  if (isEmpty || (await runSystemCommand("rm", ["-rf", workspace])).ok) return;
  await runSystemCommand("chmod", ["-R", "u+rwX", workspace]);
  const { ok, stderr } = await runSystemCommand("rm", ["-rf", workspace]);
  if (!ok) throw new Error(`A jail's workspace could not be removed: ${stderr.slice(0, 500)}`);
}

/** Removes every workspace that this process still has. If a jail still writes to one, the next command finishes the job. */
export function removeKeptWorkspaces(): void {
  if (kept.size > 0) spawnSync("rm", ["-rf", ...kept], { env: { PATH: SYSTEM_PATH } });
  kept.clear();
}

/** An empty folder that only this user and the jail's can enter. If it is still there when this process exits, it is removed then. */
export async function makeKeptWorkspace(parent: string): Promise<string> {
  const workspace = await mkdtemp(
    join(parent, `assay-jail-${processNamespace()}-${process.pid}-${startTimeOf("self")}-`),
  );
  if (!process.listeners("exit").includes(removeKeptWorkspaces)) process.once("exit", removeKeptWorkspaces);
  kept.add(workspace);
  if (jailUser) {
    await chown(workspace, 0, jailUser.gid);
    await chmod(workspace, 0o710);
  }
  return workspace;
}

/** Runs `use` with a new workspace that holds the folders and files of layout.ts, and then removes it. */
export async function withWorkspace<T>(parent: string, use: (workspace: string) => Promise<T>): Promise<T> {
  const workspace = await makeKeptWorkspace(parent);
  try {
    const folders = ["run", ...Object.keys(WRITABLE).map((name) => join("writable", name))];
    for (const folder of folders) await makeOpenFolder(join(workspace, folder));
    for (const [name, text] of Object.entries(ETC_FILES)) await writeOpenFile(join(workspace, name), text);
    return await use(workspace);
  } finally {
    await removeWorkspace(workspace);
  }
}

export async function removeOrphanedWorkspaces(parent: string): Promise<void> {
  for (const name of await readdir(parent)) {
    const [, namespace, pid, startTime] = NAME.exec(name) ?? [];
    if (pid === undefined) continue;
    const stats = await lstat(join(parent, name)).catch(() => undefined);
    if (!stats?.isDirectory() || stats.uid !== process.getuid?.()) continue;
    const orphaned =
      namespace === processNamespace()
        ? startTimeOf(pid) !== startTime
        : Date.now() - stats.mtimeMs > FOREIGN_LIFETIME_MS;
    if (orphaned) await removeWorkspace(join(parent, name));
  }
}
