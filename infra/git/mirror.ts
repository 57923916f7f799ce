import { existsSync } from "node:fs";
import { mkdir, readFile, rename, rm, utimes } from "node:fs/promises";
import { dirname, join } from "node:path";
import { LRUCache } from "lru-cache";
import { KeyedQueue } from "../keyed-queue.ts";
import { withTemporaryFolder } from "../temporary-folder.ts";
import { type GitOptions, git, gitBytes, gitStream, objectFormatOf } from "./git.ts";
import type { Remote } from "./remote.ts";

const fetches = new KeyedQueue();
type Answer = string | Buffer | boolean;
const answers = new LRUCache<string, Answer>({
  maxSize: 4_000_000,
  maxEntrySize: 200_000,
  sizeCalculation: (answer, question) => question.length + (typeof answer === "boolean" ? 0 : answer.length),
});
const PACKED_REFS = ["packed-refs", "reftable"];
const keptRef = (sha: string) => `refs/kept/${sha}`;

/** A bare repository of our own that holds one repository's commits. No jail can write to it. */
export class Mirror {
  constructor(readonly folder: string) {}

  git(args: string[], options?: GitOptions): Promise<string> {
    return git(args, this.inside(options));
  }

  bytes(args: string[], options?: GitOptions): Promise<Buffer> {
    return gitBytes(args, this.inside(options));
  }

  stream(args: string[], options?: GitOptions): AsyncGenerator<Buffer> {
    return gitStream(args, this.inside(options));
  }

  /** `sha` is any commit of the repository, which tells its hash function. */
  async ensureCreated(sha: string): Promise<void> {
    if (existsSync(this.folder)) return;
    await mkdir(dirname(this.folder), { recursive: true, mode: 0o700 });
    await withTemporaryFolder(dirname(this.folder), async (fresh) => {
      await git(["init", "--quiet", "--bare", "--template=", `--object-format=${objectFormatOf(sha)}`, fresh]);
      await rename(fresh, this.folder).catch((error) => {
        if (!existsSync(this.folder)) throw error;
      });
    });
  }

  /** Fetches by SHA, since a branch may have moved since the commit was chosen. */
  ensureCommits(shas: [string, ...string[]], remote: () => Promise<Remote>): Promise<void> {
    return fetches.run(this.folder, async () => {
      await this.ensureCreated(shas[0]);
      // The time of this file tells retention when the mirror was last used.
      await utimes(join(this.folder, "HEAD"), new Date(), new Date());
      const kept = await this.kept(shas);
      const missing = [...new Set(shas)].filter((sha) => !kept.includes(sha));
      // A killed fetch leaves its lock, which would bar that commit for good. A live one could only write the same value.
      for (const sha of missing) await rm(join(this.folder, `${keptRef(sha)}.lock`), { force: true });
      const refspecs = missing.map((sha) => `${sha}:${keptRef(sha)}`);
      if (refspecs.length > 0) await (await remote()).fetchInto(this.folder, refspecs);
    });
  }

  /** Those of the commits that are here with all of their history. */
  async kept(shas: string[]): Promise<string[]> {
    // A review asks several times, and starting git costs far more than reading a ref's file.
    const loose = await Promise.all(
      shas.map((sha) => readFile(join(this.folder, keptRef(sha)), "utf8").catch(() => "")),
    );
    const among = (listing: string) => shas.filter((sha) => listing.includes(sha));
    const found = among(loose.join());
    if (found.length === shas.length || !PACKED_REFS.some((name) => existsSync(join(this.folder, name)))) return found;
    return among(await this.git(["for-each-ref", "--format=%(objectname)", ...shas.map(keptRef)]));
  }

  async keep(shas: string[]): Promise<void> {
    const input = [...new Set(shas)].map((sha) => `update ${keptRef(sha)} ${sha}\n`).join("");
    await this.git(["update-ref", "--stdin"], { input });
  }

  /**
   * For a question about commits named by their SHAs, whose answer cannot change. Each push asks the same ones about
   * the base, and starting git costs more than answering them. Null is asked again.
   */
  async remembered<T extends Answer | null>(question: string[], ask: () => Promise<T>): Promise<T> {
    const key = JSON.stringify([this.folder, question]);
    const answer = (answers.get(key) as T | undefined) ?? (await ask());
    if (answer !== null) answers.set(key, answer);
    return answer;
  }

  findMergeBase(a: string, b: string): Promise<string | null> {
    const args = ["merge-base", a, b];
    return this.remembered(args, async () => (await this.git(args, { okCodes: [1] })) || null);
  }

  /** Runs `use` with a private index that holds the commit's tree. */
  withIndex<T>(sha: string, use: (env: NodeJS.ProcessEnv) => Promise<T>): Promise<T> {
    return withTemporaryFolder(this.folder, async (folder) => {
      const env = { GIT_INDEX_FILE: join(folder, "index") };
      await this.git(["read-tree", sha], { env });
      return use(env);
    });
  }

  private inside(options?: GitOptions): GitOptions {
    return { cwd: this.folder, ...options, env: { GIT_DIR: this.folder, ...options?.env } };
  }
}

export function mirrorsFolder(dataFolder: string): string {
  return join(dataFolder, "mirrors");
}

export function mirrorOf(dataFolder: string, repositoryId: string): Mirror {
  return new Mirror(join(mirrorsFolder(dataFolder), `${repositoryId}.git`));
}
