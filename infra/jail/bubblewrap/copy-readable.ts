import { chmod, constants, copyFile, link, lstat, mkdir, readdir, readlink, symlink, utimes } from "node:fs/promises";
import { dirname, join } from "node:path";
import { runSystemCommand } from "../../system/processes.ts";
import { canEnter, jailUser } from "./jail-user.ts";

/** Whether the user who runs bubblewrap can read, and run, all that root can at this real path. */
export async function isOpenToJail(path: string): Promise<boolean> {
  return !jailUser || (canEnter(dirname(path)) && isReadableByAll(path));
}

/** Checks the path and what lies in it, not the folders above. */
export async function isReadableByAll(path: string): Promise<boolean> {
  const stats = await lstat(path);
  if (stats.isFile() && (stats.mode & 0o005) === 0o005) return true;
  const closed = "( ! -perm -004 -o -perm -100 ! -perm -001 ) -print -quit".split(" ");
  const { ok, stdout } = await runSystemCommand("find", [path, ...closed]);
  return ok && stdout === "";
}

/** Makes the folder, and any missing above it, open to all whatever the umask is. */
export async function makeOpenFolder(folder: string): Promise<void> {
  const first = await mkdir(folder, { recursive: true });
  if (first === undefined) return;
  for (let made = folder; made.length >= first.length; made = dirname(made)) await chmod(made, 0o755);
}

/** Makes a readable copy of `source` inside a private workspace, by hard links where the modes allow it. */
export async function copyReadable(source: string, copyPath: string, leaveOut?: string): Promise<void> {
  const stats = await lstat(source);
  if (stats.isDirectory()) {
    await makeOpenFolder(copyPath);
    const names = source === leaveOut ? [] : await readdir(source);
    for (const name of names) await copyReadable(join(source, name), join(copyPath, name), leaveOut);
  } else if (stats.isSymbolicLink()) {
    await symlink(await readlink(source), copyPath);
  } else if (stats.isFile()) {
    const mode = stats.mode & 0o100 ? 0o555 : 0o444;
    const copy = async () => {
      await copyFile(source, copyPath, constants.COPYFILE_FICLONE);
      await chmod(copyPath, mode);
      // Python uses a compiled module only if its source has the time that it recorded.
      await utimes(copyPath, new Date(), stats.mtime);
    };
    await ((stats.mode & mode) === mode ? link(source, copyPath).catch(copy) : copy());
  }
}
