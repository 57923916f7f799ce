import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { chmod, chown, lstat, mkdir, readdir, rename, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { JAIL_TOOLS, type JailSpec } from "../jail.ts";
import { jailUser } from "./jail-user.ts";
import type { Mount } from "./layout.ts";
import { findRealPath } from "./paths.ts";
import { isOpenToJail, isReadableByAll, makeOpenFolder, stage } from "./stage.ts";

const KEPT_NAME = /^assay-tool-[0-9a-f]{32}$/;
const UNUSED_LIFETIME_MS = 7 * 24 * 3600 * 1000;

export function toolMounts(tools: JailSpec["tools"] = {}, workspaces: string): Promise<Mount[]> {
  return Promise.all(
    Object.entries(tools).map(async ([name, folder]) => {
      const source = findRealPath(folder);
      if (!source) throw new Error(`The folder of ${name}, ${folder}, is gone`);
      const target = join(JAIL_TOOLS, name);
      if (await isOpenToJail(source)) return { source, target, isOpen: true };
      const kept = (await canBeLinked(source, workspaces)) ? undefined : await keptCopy(source, workspaces);
      return { source: kept ?? source, target, isOpen: kept !== undefined };
    }),
  );
}

/** Whether staging it for each run takes only hard links. */
async function canBeLinked(source: string, workspaces: string): Promise<boolean> {
  return (await stat(source)).dev === (await stat(workspaces)).dev && isReadableByAll(source);
}

async function isOurFolder(path: string): Promise<boolean> {
  const stats = await lstat(path).catch(() => undefined);
  return stats?.isDirectory() === true && stats.uid === process.getuid?.() && (stats.mode & 0o022) === 0;
}

/** One copy serves all runs. There is none when another user holds its name. */
async function keptCopy(source: string, workspaces: string): Promise<string | undefined> {
  const { ino, mtimeMs } = await stat(source);
  const key = createHash("sha256").update(`${source} ${ino} ${mtimeMs}`).digest("hex").slice(0, 32);
  const kept = join(workspaces, `assay-tool-${key}`);
  await mkdir(kept, { mode: 0o700 }).catch(() => {});
  if (!jailUser || !(await isOurFolder(kept))) return undefined;
  await chown(kept, 0, jailUser.gid);
  await chmod(kept, 0o710);
  await utimes(kept, new Date(), new Date());
  await addMissing(source, join(kept, "files"), kept);
  return join(kept, "files");
}

/** File by file, since runs fill a copy side by side and cleaners of temporary folders thin it out. */
async function addMissing(source: string, twin: string, drafts: string): Promise<void> {
  if ((await lstat(source)).isDirectory()) {
    await makeOpenFolder(twin);
    for (const name of await readdir(source)) await addMissing(join(source, name), join(twin, name), drafts);
  } else if (!existsSync(twin)) {
    const draft = join(drafts, randomUUID());
    await stage(source, draft);
    await rename(draft, twin);
  }
}

export async function removeUnusedCopies(workspaces: string): Promise<void> {
  for (const name of (await readdir(workspaces)).filter((name) => KEPT_NAME.test(name))) {
    const kept = join(workspaces, name);
    if ((await isOurFolder(kept)) && Date.now() - (await stat(kept)).mtimeMs > UNUSED_LIFETIME_MS)
      await rm(kept, { recursive: true, force: true });
  }
}
