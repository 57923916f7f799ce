import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { chmod, chown, lstat, mkdir, readdir, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { LRUCache } from "lru-cache";
import { findRealPath } from "../../system/files.ts";
import { KeyedQueue } from "../../system/keyed-queue.ts";
import { runSystemCommand } from "../../system/processes.ts";
import { JAIL_TOOLS, type JailSpec } from "../jail.ts";
import { copyReadable, isOpenToJail, isReadableByAll, makeOpenFolder } from "./copy-readable.ts";
import { canEnter, jailUser } from "./jail-user.ts";
import type { Mount } from "./layout.ts";

const SHARED_COPY_NAME = /^assay-tool-[0-9a-f]{32}$/;
const DAY_MS = 24 * 3600 * 1000;
const UNUSED_LIFETIME_MS = 7 * DAY_MS;

/** Whether the jail's user can read a folder that does not change. Finding out takes a walk. */
const openness = new LRUCache<string, boolean, string>({
  max: 1000,
  fetchMethod: (_identity, _stale, { context }) => isOpenToJail(context),
});

export function toolMounts(tools: JailSpec["tools"] = {}, workspaces: string): Promise<Mount[]> {
  return Promise.all(
    Object.entries(tools).map(async ([name, folder]) => {
      const source = findRealPath(folder);
      if (!source) throw new Error(`The folder of ${name}, ${folder}, is gone`);
      const target = join(JAIL_TOOLS, name);
      const { ino, ctimeMs } = await stat(source);
      const isOpen =
        canEnter(dirname(source)) && (await openness.fetch(`${source} ${ino} ${ctimeMs}`, { context: source }));
      if (isOpen) return { source, target, isOpen: true };
      const shared = (await canBeLinked(source, workspaces)) ? undefined : await ensureSharedCopy(source, workspaces);
      return { source: shared ?? source, target, isOpen: shared !== undefined };
    }),
  );
}

/** Whether copying it for each run takes only hard links. */
async function canBeLinked(source: string, workspaces: string): Promise<boolean> {
  return (await stat(source)).dev === (await stat(workspaces)).dev && isReadableByAll(source);
}

async function isOurFolder(path: string): Promise<boolean> {
  const stats = await lstat(path).catch(() => undefined);
  return stats?.isDirectory() === true && stats.uid === process.getuid?.() && (stats.mode & 0o022) === 0;
}

/** The folder for a copy that serves all runs. There is none when another user holds its name. */
async function ensureSharedFolder(identity: string, workspaces: string): Promise<string | undefined> {
  const key = createHash("sha256").update(identity).digest("hex").slice(0, 32);
  const shared = join(workspaces, `assay-tool-${key}`);
  await mkdir(shared, { mode: 0o700 }).catch(() => {});
  if (!jailUser || !(await isOurFolder(shared))) return undefined;
  await chown(shared, 0, jailUser.gid);
  await chmod(shared, 0o710);
  await utimes(shared, new Date(), new Date());
  return shared;
}

async function ensureSharedCopy(source: string, workspaces: string): Promise<string | undefined> {
  const { ino, mtimeMs } = await stat(source);
  const shared = await ensureSharedFolder(`${source} ${ino} ${mtimeMs}`, workspaces);
  if (shared) await addMissing(source, join(shared, "files"), shared);
  return shared && join(shared, "files");
}

const fillings = new KeyedQueue();

/**
 * A toolchain's file or folder, at a path that the jail's user can read. It is too large to walk for each run, so
 * that is done once for each `stamp`, and a shared copy is checked once a day.
 */
export async function openToolchainFiles(
  source: string,
  stamp: string,
  workspaces: string,
): Promise<Omit<Mount, "target">> {
  const identity = `${source}\n${stamp}`;
  if (await openness.fetch(identity, { context: source })) return { source, isOpen: true };
  const shared = await ensureSharedFolder(identity, workspaces);
  if (!shared) return { source };
  const [files, checked] = [join(shared, "files"), join(shared, "checked")];
  await fillings.run(shared, async () => {
    const last = await stat(checked).catch(() => undefined);
    if (last && Date.now() - last.mtimeMs < DAY_MS) return;
    await addMissing(source, files, shared);
    // Cleaners of temporary folders go by when a file was last used.
    if (last) await runSystemCommand("find", [files, "-exec", "touch", "-ach", "{}", "+"]);
    await writeFile(checked, new Date().toISOString());
  });
  return { source: files, isOpen: true };
}

/** File by file, since several runs may fill one copy at once, and cleaners of temporary folders delete files from it. */
async function addMissing(source: string, copy: string, drafts: string): Promise<void> {
  if ((await lstat(source)).isDirectory()) {
    await makeOpenFolder(copy);
    await Promise.all((await readdir(source)).map((name) => addMissing(join(source, name), join(copy, name), drafts)));
  } else if (!existsSync(copy)) {
    const draft = join(drafts, randomUUID());
    await copyReadable(source, draft);
    await rename(draft, copy);
  }
}

export async function removeUnusedCopies(workspaces: string): Promise<void> {
  for (const name of (await readdir(workspaces)).filter((name) => SHARED_COPY_NAME.test(name))) {
    const shared = join(workspaces, name);
    if ((await isOurFolder(shared)) && Date.now() - (await stat(shared)).mtimeMs > UNUSED_LIFETIME_MS)
      await rm(shared, { recursive: true, force: true });
  }
}
