import { existsSync, readFileSync, realpathSync } from "node:fs";
import { stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { UserError } from "../../domain/errors.ts";
import { GitError, type GitOptions, git } from "./git.ts";
import { commitIdsIn } from "./kept-refs.ts";

export interface Branch {
  /** Such as `refs/remotes/origin/main`, which no tag can be taken for. */
  fullName: string;
  /** Such as `origin/main`. */
  ref: string;
  /** Null for a local branch. */
  remote: string | null;
  name: string;
  sha: string;
  /** The full names of the branch that it tracks, and of the one that a remote's `HEAD` leads to. Empty for none. */
  upstream: string;
  target: string;
}

/** A person's own repository. This class only reads it, and only by commands that run none of its hooks or filters. */
export class LocalRepository {
  private constructor(
    readonly folder: string,
    readonly gitFolder: string,
    /** Differs from `gitFolder` in a linked work tree. */
    readonly commonFolder: string,
    readonly isBare: boolean,
    readonly isShallow: boolean,
    readonly branches: Branch[],
  ) {}

  static async open(folder: string): Promise<LocalRepository> {
    const found = await stat(folder).catch(() => null);
    if (!found?.isDirectory()) throw new UserError(`${folder} is not a folder. Give the path of a git repository.`);
    const questions = ["--git-dir", "--git-common-dir", "--is-bare-repository", "--is-shallow-repository"];
    try {
      const answers = await git(["rev-parse", "--path-format=absolute", ...questions], withOwnerConfig(folder));
      const [gitFolder = "", commonFolder = "", isBare, isShallow] = answers.split("\n");
      const branches = await listBranches(folder);
      return new LocalRepository(folder, gitFolder, commonFolder, isBare === "true", isShallow === "true", branches);
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      if (!error.stderr.includes("not a git repository"))
        throw new UserError(`git cannot read ${folder}: ${error.reason}`);
      throw new UserError(`${folder} is not a git repository. Give the path of one, or run assay inside it.`);
    }
  }

  git(args: string[], okCodes?: number[], input?: string): Promise<string> {
    return git(args, { ...withOwnerConfig(this.folder), okCodes, input });
  }

  async findCommit(ref: string): Promise<string | null> {
    // In two steps, since a suffix would become part of a ref such as `:/text`.
    const verify = (name: string) => this.git(["rev-parse", "--quiet", "--verify", "--end-of-options", name], [1, 128]);
    const object = await verify(ref);
    return (/^[0-9a-f]+$/.test(object) && (await verify(`${object}^{commit}`))) || null;
  }

  async getCommit(ref: string, flag: string): Promise<string> {
    const [sha] = await Promise.all([this.findCommit(ref), this.checkUnambiguous(ref, flag)]);
    if (sha) return sha;
    if (ref === "HEAD") {
      const other = flag === "--head" ? ", or review the work tree with --uncommitted and no --base" : "";
      throw new UserError(`${this.folder} has no commits yet. Commit something first${other}.`);
    }
    const copy = this.branches.find(({ name }) => name === ref);
    const fix = copy ? `Try ${flag} ${copy.ref}.` : "Check the name, or fetch it first.";
    throw new UserError(`${flag} ${ref}: no such branch, tag or commit in ${this.folder}. ${fix}`);
  }

  /** Git takes a tag before a branch of the same name, and only warns. */
  private async checkUnambiguous(ref: string, flag: string): Promise<void> {
    const name = ref.replace(/(~|\^|@\{).*/, "");
    const meanings = this.branches.filter((branch) => branch.ref === name).map(({ fullName }) => fullName);
    if (meanings.length === 0 || name === "HEAD") return;
    meanings.push(`refs/tags/${name}`);
    const shas = await Promise.all(meanings.map((fullName) => this.findCommit(fullName)));
    if (new Set(shas.filter(Boolean)).size < 2) return;
    const choices = meanings
      .filter((_, index) => shas[index])
      .map((full) => `${flag} ${ref.replace(name, () => full)}`);
    throw new UserError(`${flag} ${ref} is ambiguous in ${this.folder}. Give ${choices.join(" or ")}.`);
  }

  /** Of the first commit and a merge of the others. */
  async findMergeBase(shas: string[]): Promise<string | null> {
    return (await this.git(["merge-base", ...shas], [1])) || null;
  }

  async isAncestor(ancestor: string, sha: string): Promise<boolean> {
    return (await this.findMergeBase([ancestor, sha])) === ancestor;
  }

  /** The other parents of the merge in progress, if there is one. */
  mergeHeads(): string[] {
    const file = join(this.gitFolder, "MERGE_HEAD");
    return existsSync(file) ? commitIdsIn(readFileSync(file, "utf8")) : [];
  }

  /** In a pre-commit hook, "git commit -a" and "git commit FILE" name an index of their own, which is what they commit. */
  get indexFile(): string {
    const named = resolve(process.env.GIT_INDEX_FILE || "index");
    const isOurs = existsSync(named) && realpathSync(dirname(named)) === realpathSync(this.gitFolder);
    return isOurs ? named : join(this.gitFolder, "index");
  }

  async listUnmerged(): Promise<string[]> {
    const rows = await this.git(["ls-files", "--unmerged", "-z", "--full-name", "--", ":/"]);
    return [...new Set(Array.from(rows.matchAll(/\t([^\0]*)\0/g), ([, path = ""]) => path))];
  }

  isRebasing(): boolean {
    return ["rebase-merge", "rebase-apply"].some((name) => existsSync(join(this.gitFolder, name)));
  }
}

async function listBranches(folder: string): Promise<Branch[]> {
  const format = "--format=%(refname) %(objectname) %(upstream) %(symref)";
  const listing = await git(["for-each-ref", format, "refs/heads", "refs/remotes"], withOwnerConfig(folder));
  const rows = listing.matchAll(/^(refs\/(?:heads|remotes\/([^/ ]+))\/([^ ]+)) (\w+) ([^ ]*) (.*)$/gm);
  return [...rows].map(([, fullName = "", remote = null, name = "", sha = "", upstream = "", target = ""]) => {
    return { fullName, ref: remote === null ? name : `${remote}/${name}`, remote, name, sha, upstream, target };
  });
}

/** With the person's own configuration, which says whom git trusts and what it ignores. */
function withOwnerConfig(cwd: string): GitOptions {
  const own = Object.entries(process.env).filter(([name]) =>
    /^(HOME|XDG_CONFIG_HOME|SUDO_UID|GIT_CONFIG_.*)$/.test(name),
  );
  // With no protocol allowed, a partial clone cannot fetch into itself while it is read.
  const env = { GIT_CONFIG_GLOBAL: undefined, GIT_CONFIG_NOSYSTEM: undefined, GIT_ALLOW_PROTOCOL: "" };
  return { cwd, env: { ...env, ...Object.fromEntries(own) } };
}
