import { statSync } from "node:fs";
import { UserError } from "../../domain/errors.ts";
import { GitError, type GitOptions, git } from "./git.ts";

const DEFAULT_BRANCHES = ["main", "master", "origin/main", "origin/master", "trunk", "develop"];

/** A person's own repository. It is only ever read, and only by commands that run none of its hooks or filters. */
export class LocalRepository {
  private constructor(
    readonly folder: string,
    readonly gitFolder: string,
    /** Differs from `gitFolder` in a linked work tree. */
    readonly commonFolder: string,
    readonly isBare: boolean,
    readonly isShallow: boolean,
  ) {}

  static async open(folder: string): Promise<LocalRepository> {
    if (!isFolder(folder)) throw new UserError(`${folder} is not a folder. Give the path of a git repository.`);
    const questions = ["--git-dir", "--git-common-dir", "--is-bare-repository", "--is-shallow-repository"];
    try {
      const answers = await git(["rev-parse", "--path-format=absolute", ...questions], asItsOwner(folder));
      const [gitFolder = "", commonFolder = "", isBare, isShallow] = answers.split("\n");
      return new LocalRepository(folder, gitFolder, commonFolder, isBare === "true", isShallow === "true");
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      if (!error.stderr.includes("not a git repository"))
        throw new UserError(`git cannot read ${folder}: ${error.reason}`);
      throw new UserError(`${folder} is not a git repository. Give the path of one, or run assay inside it.`);
    }
  }

  git(args: string[], okCodes?: number[]): Promise<string> {
    return git(args, { ...asItsOwner(this.folder), okCodes });
  }

  async findCommit(ref: string): Promise<string | null> {
    // In two steps, since a suffix would become part of a ref such as `:/text`.
    const resolve = (name: string) =>
      this.git(["rev-parse", "--quiet", "--verify", "--end-of-options", name], [1, 128]);
    const object = await resolve(ref);
    return (/^[0-9a-f]+$/.test(object) && (await resolve(`${object}^{commit}`))) || null;
  }

  async getCommit(ref: string, flag: string): Promise<string> {
    const sha = await this.findCommit(ref);
    if (sha) return sha;
    if (ref === "HEAD") throw new UserError(`${this.folder} has no commits yet. Commit something first.`);
    const fix = (await this.findCommit(`origin/${ref}`))
      ? `Try ${flag} origin/${ref}.`
      : "Check the name, or fetch it first.";
    throw new UserError(`${flag} ${ref}: no such branch, tag or commit in ${this.folder}. ${fix}`);
  }

  async getDefaultBranch(): Promise<string> {
    const remoteHead = await this.git(["symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"], [1, 128]);
    for (const name of [remoteHead, ...DEFAULT_BRANCHES]) {
      if (name !== "" && (await this.findCommit(name))) return name;
    }
    throw new UserError(`${this.folder} has no default branch that assay knows of. Name one with --base.`);
  }

  async getMergeBase(base: { ref: string; sha: string }, head: { ref: string; sha: string }): Promise<string> {
    const mergeBase = await this.git(["merge-base", base.sha, head.sha], [1]);
    if (mergeBase) return mergeBase;
    throw new UserError(
      this.isShallow
        ? `This shallow clone has no merge base for ${base.ref} and ${head.ref}. Run "git fetch --unshallow" and try again.`
        : `${base.ref} and ${head.ref} share no history, so there is no merge base. Choose another --base.`,
    );
  }

  /** A partial clone may lack a commit's files, and fetching them would change it. */
  async checkFilesPresent(shas: string[]): Promise<void> {
    const promisors = "^(remote\\..*\\.promisor|extensions\\.partialclone)$";
    if (!(await this.git(["config", "--get-regexp", promisors], [1]))) return;
    const missing = await this.git(["rev-list", "--quiet", "--objects", "--no-walk", "--missing=print", ...shas, "--"]);
    if (missing === "") return;
    throw new UserError(
      `This partial clone lacks files that the review needs. Run "git fetch --refetch --no-filter" and try again.`,
    );
  }
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** With the person's own configuration, which says whom git trusts and what it ignores. */
function asItsOwner(cwd: string): GitOptions {
  const own = Object.entries(process.env).filter(([name]) =>
    /^(HOME|XDG_CONFIG_HOME|SUDO_UID|GIT_CONFIG_.*)$/.test(name),
  );
  // With no protocol allowed, a partial clone cannot fetch into itself while it is read.
  const env = { GIT_CONFIG_GLOBAL: undefined, GIT_CONFIG_NOSYSTEM: undefined, GIT_ALLOW_PROTOCOL: "" };
  return { cwd, env: { ...env, ...Object.fromEntries(own) } };
}
