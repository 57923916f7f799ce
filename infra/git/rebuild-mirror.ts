import { createReadStream, existsSync, statSync } from "node:fs";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { isOutOfSpace } from "../system/disk.ts";
import { withTemporaryFolder } from "../system/files.ts";
import { asInput, GitError, type GitOptions, git, objectFormatOf } from "./git.ts";
import { commitIdsIn, keepCommands, keptRefspec, listKept } from "./kept-refs.ts";
import { isRemoteOutage, type Remote, RemoteError } from "./remote.ts";

/** A fetch names its commits on a command line. */
const MAX_COMMITS_AT_ONCE = 500;
/** With these exit codes and no error line, fsck found only badly formatted objects, which many old repositories have. */
const FSCK_STYLE_CODES = [1, 4, 5];
const NO_CACHES = ["-c", "core.commitGraph=false", "-c", "core.multiPackIndex=false"];

const gitIn = (folder: string, args: string[], options: GitOptions = {}) =>
  git(args, { ...options, env: { GIT_DIR: folder, ...options.env } });

/** A remote that lacks part of a commit's history hangs up as one that is down does, but says this first. */
const REMOTE_LACKS_OBJECTS = /repository corruption on the remote side/;

const isOutage = (error: unknown) =>
  isOutOfSpace(error) || (isRemoteOutage(error) && !REMOTE_LACKS_OBJECTS.test(error.message));

/** False when git or the remote refuses. An outage says nothing about what was asked for, so it is thrown. */
async function succeeds(work: Promise<unknown>): Promise<boolean> {
  try {
    await work;
    return true;
  } catch (error) {
    if ((error instanceof GitError || error instanceof RemoteError) && !isOutage(error)) return false;
    throw error;
  }
}

/** Changes when the folder is replaced or removed. */
export function folderIdentity(folder: string): string | undefined {
  const stat = statSync(folder, { throwIfNoEntry: false });
  return stat && `${stat.ino} ${stat.birthtimeMs}`;
}

/** `sha` is any commit of the repository, which tells its hash function. */
export async function initializeMirror(folder: string, sha: string): Promise<void> {
  await git(["init", "--quiet", "--bare", "--template=", `--object-format=${objectFormatOf(sha)}`, folder]);
}

/** Reads every object and ref. */
export function passesFsck(folder: string): Promise<boolean> {
  return succeeds(gitIn(folder, ["fsck", "--no-dangling"], { okCodes: FSCK_STYLE_CODES, isStrict: true }));
}

/**
 * Replaces a damaged mirror with a new one that holds `wanted` and whatever it kept. Each commit is copied if it is
 * whole, or else fetched, or else pieced together from both. If the remote is needed and does not answer, nothing changes.
 */
export async function rebuildMirror(folder: string, wanted: string[], remote: () => Promise<Remote>): Promise<void> {
  const identity = folderIdentity(folder);
  const commits = [...new Set([...wanted, ...(await listKept(folder))])];
  await withTemporaryFolder(dirname(folder), async (work) => {
    const rebuild = new Rebuild(folder, work, remote);
    await rebuild.fill(commits);
    // Another process may have rebuilt it already.
    if (folderIdentity(folder) !== identity) return;
    const old = join(work, "old");
    await rename(folder, old);
    await rm(folder, { recursive: true, force: true });
    await rename(rebuild.fresh, folder);
    // Commands under way keep their indexes in these.
    for (const name of (await readdir(old)).filter((each) => each.startsWith("tmp-")))
      await rename(join(old, name), join(folder, name));
  });
}

class Rebuild {
  readonly fresh: string;
  /** Holds the objects that could still be read from broken packs. */
  private readonly salvaged: string;
  private readonly held: string[] = [];

  constructor(
    private readonly damaged: string,
    work: string,
    private readonly remote: () => Promise<Remote>,
  ) {
    this.fresh = join(work, "fresh");
    this.salvaged = join(work, "salvaged");
  }

  async fill(commits: string[]): Promise<void> {
    await initializeMirror(this.fresh, commits[0] ?? "");
    await mkdir(this.salvaged);
    const shallow = commitIdsIn(await readFile(join(this.damaged, "shallow"), "latin1").catch(() => ""));
    if (shallow.length > 0) await writeFile(join(this.fresh, "shallow"), asInput(shallow));

    const lacking = await this.take(commits, async (some) => (await this.copy(some)) || this.fetch(some));
    if (lacking.length > 0) {
      // The remote has dropped these commits, but its branches may hold the very objects that are damaged.
      const branches = await (await this.remote()).branches();
      await this.take([...new Set(branches.values())], (some) => this.fetch(some));
      await this.unpackBrokenPacks();
    }
    await this.take([...lacking, ...(await this.commitsWithoutRefs())], (some) => this.copy(some));
  }

  /** Halves a group that `get` fails on, and returns the commits that it fails on alone. */
  private async take(commits: string[], get: (some: string[]) => Promise<boolean>): Promise<string[]> {
    if (commits.length === 0) return [];
    if (commits.length <= MAX_COMMITS_AT_ONCE && (await get(commits))) {
      this.held.push(...commits);
      return [];
    }
    if (commits.length === 1) return commits;
    const half = commits.length >> 1;
    return [...(await this.take(commits.slice(0, half), get)), ...(await this.take(commits.slice(half), get))];
  }

  private async fetch(commits: string[]): Promise<boolean> {
    const remote = await this.remote();
    if (await succeeds(remote.fetchInto(this.fresh, commits.map(keptRefspec)))) return true;
    // Throws if the remote refuses us altogether, which does not mean that the commits are gone.
    await remote.findTip("HEAD");
    return false;
  }

  private copy(commits: string[]): Promise<boolean> {
    const input = asInput([...commits, ...this.held.map((sha) => `^${sha}`)]);
    return succeeds(
      withTemporaryFolder(this.fresh, async (folder) => {
        const args = ["pack-objects", "--quiet", "--revs", "--window=0", "--delta-base-offset", join(folder, "pack")];
        const name = `pack-${await this.withOldObjects(args, { input })}`;
        // Packing trusts each object to be what its name says.
        await gitIn(this.fresh, ["index-pack", "--verify", join(folder, `${name}.pack`)]);
        for (const file of [`${name}.pack`, `${name}.idx`])
          await rename(join(folder, file), join(this.fresh, "objects/pack", file));
        await gitIn(this.fresh, ["update-ref", "--stdin"], { input: keepCommands(commits) });
      }),
    );
  }

  private async unpackBrokenPacks(): Promise<void> {
    const packs = join(this.damaged, "objects/pack");
    for (const name of (await readdir(packs).catch(() => [])).filter((each) => each.endsWith(".pack"))) {
      const pack = join(packs, name);
      if (await succeeds(gitIn(this.fresh, ["index-pack", "--verify", pack]))) continue;
      const options = { input: createReadStream(pack), env: { GIT_OBJECT_DIRECTORY: this.salvaged } };
      await succeeds(gitIn(this.fresh, ["unpack-objects", "-q", "-r"], options));
    }
  }

  /** The damage may have been to the list of refs. */
  private async commitsWithoutRefs(): Promise<string[]> {
    const anyCode = Array.from({ length: 255 }, (_, index) => index + 1);
    const report = await this.withOldObjects(["fsck", "--connectivity-only"], { okCodes: anyCode });
    return commitIdsIn(report.match(/^dangling commit \w+/gm)?.join() ?? "");
  }

  private withOldObjects(args: string[], options: GitOptions): Promise<string> {
    const sources = [this.salvaged, join(this.damaged, "objects")].filter((folder) => existsSync(folder));
    const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: sources.map((folder) => JSON.stringify(folder)).join(":") };
    return gitIn(this.fresh, [...NO_CACHES, ...args], { ...options, env });
  }
}
