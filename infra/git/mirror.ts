import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rename, rm, utimes } from "node:fs/promises";
import { dirname, join } from "node:path";
import { LRUCache } from "lru-cache";
import { withTemporaryFolder } from "../system/files.ts";
import { KeyedQueue } from "../system/keyed-queue.ts";
import { type GitOptions, git, gitBytes, gitStream } from "./git.ts";
import { keepCommands, keptRef, keptRefspec } from "./kept-refs.ts";
import { MirrorError, MirrorHealth, mayMeanDamage } from "./mirror-health.ts";
import { folderIdentity, initializeMirror } from "./rebuild-mirror.ts";
import type { Remote } from "./remote.ts";

const healthByFolder = new Map<string, MirrorHealth>();
const writes = new KeyedQueue();
type CachedOutput = string | Buffer | boolean;
const outputCache = new LRUCache<string, CachedOutput>({
  maxSize: 4_000_000,
  maxEntrySize: 200_000,
  sizeCalculation: (answer, question) => question.length + (typeof answer === "boolean" ? 0 : answer.length),
});
const PACKED_REFS = ["packed-refs", "reftable"];
/** A stream's output is held back this far, so that a command which hits damage can still be retried. */
const HELD_BACK_BYTES = 256 * 1024;
/** A caller that lists this in `okCodes` expects git to print an error. */
const FATAL_CODE = 128;

/** A bare repository of our own that holds one repository's commits. No jail can write to it. */
export class Mirror {
  /** The commits that were asked for through this object. */
  private readonly needed = new Set<string>();

  constructor(readonly folder: string) {}

  /** Whether it reads a local repository's objects in place. */
  get isBorrowed(): boolean {
    return existsSync(join(this.folder, "objects/info/alternates"));
  }

  git(args: string[], options?: GitOptions): Promise<string> {
    return this.withHealing(() => git(args, this.gitOptions(options)));
  }

  bytes(args: string[], options?: GitOptions): Promise<Buffer> {
    return this.withHealing(() => gitBytes(args, this.gitOptions(options)));
  }

  /** Null, and git is stopped, once the output passes `maxBytes`. */
  async bytesUpTo(maxBytes: number, args: string[], options?: GitOptions): Promise<Buffer | null> {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of this.stream(args, options)) {
      size += chunk.length;
      if (size > maxBytes) return null;
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  }

  async *stream(args: string[], options?: GitOptions): AsyncGenerator<Buffer> {
    const identity = folderIdentity(this.folder);
    const { start, rest } = await this.withHealing(() => readStart(gitStream(args, this.gitOptions(options))));
    try {
      yield* start;
      yield* rest;
    } catch (error) {
      // This reader already has output, so it fails. Healing now helps its next attempt.
      await this.recover(error, identity);
      throw this.health?.withoutPaths(error) ?? error;
    } finally {
      await rest.return(undefined);
    }
  }

  /** `sha` is any commit of the repository, which tells its hash function. */
  async ensureCreated(sha: string): Promise<void> {
    if (existsSync(this.folder)) return;
    await mkdir(dirname(this.folder), { recursive: true, mode: 0o700 });
    await withTemporaryFolder(dirname(this.folder), async (fresh) => {
      await initializeMirror(fresh, sha);
      await rename(fresh, this.folder).catch((error) => {
        if (!existsSync(this.folder)) throw error;
      });
    });
  }

  /** Sets the remote to rebuild from. One that borrows a local repository's objects is never rebuilt. */
  setRemote(remote: () => Promise<Remote>): void {
    if (this.isBorrowed) return;
    if (this.health) this.health.remote = remote;
    else healthByFolder.set(this.folder, new MirrorHealth(this.folder, remote));
  }

  /** Fetches by SHA, since a branch may have moved since the commit was chosen. */
  async ensureCommits(shas: [string, ...string[]], remote: () => Promise<Remote>): Promise<void> {
    this.setRemote(remote);
    await this.ensureCreated(shas[0]);
    await this.withHealing(async () => {
      // The time of this file tells retention when the mirror was last used.
      await utimes(join(this.folder, "HEAD"), new Date(), new Date());
      const isHere = (await this.readKept(shas)).length === shas.length;
      if (!isHere) await writes.run(this.folder, () => this.fetchMissing(shas, remote));
    }, shas);
    for (const sha of shas) this.needed.add(sha);
  }

  /** Those of the commits that are here with all of their history. */
  kept(shas: string[]): Promise<string[]> {
    return this.withHealing(() => this.readKept(shas));
  }

  async keep(shas: string[]): Promise<void> {
    await this.git(["update-ref", "--stdin"], { input: keepCommands(shas) });
  }

  /** Runs `work`, and once more if it failed because the mirror was damaged, replaced or short of a commit. */
  async withHealing<T>(work: () => Promise<T>, wanted: string[] = []): Promise<T> {
    const identity = folderIdentity(this.folder);
    try {
      return await work().catch(async (error) => {
        if (await this.recover(error, identity, wanted)) return work();
        throw error;
      });
    } catch (error) {
      throw this.health?.withoutPaths(error) ?? error;
    }
  }

  /** As `withHealing`, for work that fills an empty folder from the mirror's objects. */
  fillWithHealing<T>(folder: string, fill: () => Promise<T>): Promise<T> {
    let attempts = 0;
    return this.withHealing(async () => {
      if (attempts++ > 0)
        for (const name of await readdir(folder).catch(() => [])) await rm(join(folder, name), { recursive: true });
      return fill();
    });
  }

  /** For a caller that has seen a sign of damage which git does not report. True if the mirror has changed. */
  heal(): Promise<boolean> {
    if (this.health) this.health.trustedUntil = 0;
    return this.recover(null, folderIdentity(this.folder));
  }

  /** Throws for as long as a mirror that was found damaged cannot be healed. */
  async retryHealing(): Promise<void> {
    if (this.health?.isDamaged) await this.heal();
  }

  /**
   * Caches the output of a query about commits named by their SHAs, which cannot change. Each push repeats the queries
   * about the base, and starting git costs more than the query. Null is not cached.
   */
  async cached<T extends CachedOutput | null>(question: string[], ask: () => Promise<T>): Promise<T> {
    const key = JSON.stringify([this.folder, question]);
    const answer = (outputCache.get(key) as T | undefined) ?? (await ask());
    if (answer !== null) outputCache.set(key, answer);
    return answer;
  }

  findMergeBase(a: string, b: string): Promise<string | null> {
    const args = ["merge-base", a, b];
    return this.cached(args, async () => (await this.git(args, { okCodes: [1] })) || null);
  }

  /** Runs `use` with the variables that give git an empty index of its own. */
  withIndex<T>(use: (env: NodeJS.ProcessEnv) => Promise<T>): Promise<T> {
    return withTemporaryFolder(this.folder, (folder) => use({ GIT_INDEX_FILE: join(folder, "index") }));
  }

  private get health(): MirrorHealth | undefined {
    return healthByFolder.get(this.folder);
  }

  private gitOptions(options?: GitOptions): GitOptions {
    const isStrict = this.health !== undefined && !options?.okCodes?.includes(FATAL_CODE);
    return { cwd: this.folder, isStrict, ...options, env: { GIT_DIR: this.folder, ...options?.env } };
  }

  private async readKept(shas: string[]): Promise<string[]> {
    // A review asks several times, and starting git costs far more than reading a ref's file.
    const loose = await Promise.all(
      shas.map((sha) => readFile(join(this.folder, keptRef(sha)), "utf8").catch(() => "")),
    );
    const found = shas.filter((sha, index) => loose[index]?.includes(sha));
    if (found.length === shas.length || !PACKED_REFS.some((name) => existsSync(join(this.folder, name)))) return found;
    const listing = await git(["for-each-ref", "--format=%(objectname)", ...shas.map(keptRef)], this.gitOptions());
    return shas.filter((sha) => listing.includes(sha));
  }

  /** True if any was missing. */
  private async fetchMissing(shas: string[], remote: () => Promise<Remote>): Promise<boolean> {
    const kept = await this.readKept(shas);
    const missing = [...new Set(shas)].filter((sha) => !kept.includes(sha));
    if (!missing[0]) return false;
    await this.ensureCreated(missing[0]);
    // A killed fetch leaves its lock, which would bar that commit for good. A live one could only write the same value.
    for (const sha of missing) await rm(join(this.folder, `${keptRef(sha)}.lock`), { force: true });
    try {
      await (await remote()).fetchInto(this.folder, missing.map(keptRefspec));
    } catch (error) {
      // Git asks the remote even for a commit that is here if a ref is broken, which this reports.
      await git(["rev-list", "--all", "--no-walk", "--quiet"], this.gitOptions());
      throw error;
    }
    return true;
  }

  /** Repairs the mirror if `error` may mean damage. True if it changed since `identity`, so a retry may succeed. */
  private async recover(error: unknown, identity: string | undefined, wanted: string[] = []): Promise<boolean> {
    const { health } = this;
    const isSame = () => identity !== undefined && folderIdentity(this.folder) === identity;
    if (!health || error instanceof MirrorError || (isSame() && !mayMeanDamage(error))) return false;
    return writes.run(this.folder, async () => {
      if (isSame()) await health.rebuildIfDamaged([...wanted, ...this.needed]);
      health.isDamaged = false;
      return (await this.fetchMissing([...this.needed], health.remote)) || !isSame();
    });
  }
}

async function readStart(rest: AsyncGenerator<Buffer>) {
  const start: Buffer[] = [];
  for (let size = 0; size < HELD_BACK_BYTES; ) {
    const { done, value } = await rest.next();
    if (done) break;
    start.push(value);
    size += value.length;
  }
  return { start, rest };
}

export function mirrorsFolder(dataFolder: string): string {
  return join(dataFolder, "mirrors");
}

export function mirrorOf(dataFolder: string, repositoryId: string): Mirror {
  return new Mirror(join(mirrorsFolder(dataFolder), `${repositoryId}.git`));
}
