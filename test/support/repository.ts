import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** Null removes the path. */
export type Content = string | Uint8Array | { executable: string | Uint8Array } | { link: string } | null;
export type Files = Record<string, Content>;

const ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@example.com",
};

export class TestRepository {
  constructor(readonly folder: string) {}

  git(...args: string[]): string {
    const options = { cwd: this.folder, env: ENV, stdio: "pipe", maxBuffer: 1 << 28 } as const;
    return execFileSync("git", ["-c", "gc.auto=0", ...args], options)
      .toString()
      .trim();
  }

  write(files: Files): void {
    for (const [path, content] of Object.entries(files)) {
      const file = join(this.folder, path);
      rmSync(file, { recursive: true, force: true });
      if (content === null) continue;
      mkdirSync(dirname(file), { recursive: true });
      if (typeof content === "string" || ArrayBuffer.isView(content)) writeFileSync(file, content);
      else if ("link" in content) symlinkSync(content.link, file);
      else writeFileSync(file, content.executable, { mode: 0o755 });
    }
  }

  /** Writes the files, commits the whole work tree and returns the commit. */
  commit(files: Files, message = "Change files"): string {
    this.write(files);
    this.git("add", "--all");
    this.git("commit", "--quiet", "--allow-empty", "-m", message);
    return this.git("rev-parse", "HEAD");
  }

  /** Switches to a new branch. */
  branch(name: string, from = "HEAD"): void {
    this.git("switch", "--quiet", "--create", name, from);
  }
}

/** A temporary folder that makes repositories. Pass `remove` to `afterAll`. */
export function repositories() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "assay-repositories-")));
  const folder = () => mkdtempSync(join(root, "r-"));

  /** An empty repository on `main`. The flags go to `git init`. */
  function create(...flags: string[]): TestRepository {
    const repository = new TestRepository(folder());
    repository.git("init", "--quiet", "--template=", "--initial-branch=main", ...flags);
    return repository;
  }

  /** `base` is committed on `main`, and `change` on the branch `feature`, which stays checked out. */
  function withChange(base: Files, change: Files, ...flags: string[]): TestRepository {
    const repository = create(...flags);
    repository.commit(base, "Start");
    repository.branch("feature");
    repository.commit(change);
    return repository;
  }

  /** The flags go to `git clone`. */
  function clone(source: TestRepository, ...flags: string[]): TestRepository {
    const repository = new TestRepository(folder());
    repository.git("clone", "--quiet", ...flags, `file://${source.folder}`, ".");
    return repository;
  }

  return { folder, create, withChange, clone, remove: () => rmSync(root, { recursive: true, force: true }) };
}
