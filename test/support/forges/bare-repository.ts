import { execFileSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const GIT_ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@example.com",
};

const REFUSE_PROTECTED = `#!/bin/sh
if grep -qxF "$1" protected; then echo "Protected branch update failed for $1." >&2; exit 1; fi
`;

/** One line of a hunk. An added line has no old number, and a removed line no new one. */
export interface HunkLine {
  old: number | null;
  new: number | null;
}

/** A stand-in forge's repository. It starts with a commit on `main`. Forks' branches are hidden refs in it. */
export class BareRepository {
  readonly path = mkdtempSync(join(tmpdir(), "assay-forge-"));
  readonly protectedBranches = new Set<string>();
  private commits = 0;

  constructor() {
    this.git(["init", "--quiet", "--bare", "--template=", "--initial-branch=main"]);
    appendFileSync(
      join(this.path, "config"),
      `[core]\nhooksPath = ${this.path}\n[http]\nreceivepack\n[uploadpack]\nallowReachableSHA1InWant\n[transfer]\nhideRefs = refs/forks
[receive]\nhideRefs = refs/pull\nhideRefs = refs/merge-requests\nautogc = false\n`,
    );
    writeFileSync(join(this.path, "protected"), "");
    writeFileSync(join(this.path, "update"), REFUSE_PROTECTED, { mode: 0o755 });
    this.commit("main", { "README.md": "# Example\n" });
  }

  git(args: string[], input?: string | Buffer): string {
    const env = { ...GIT_ENV, GIT_DIR: this.path };
    return execFileSync("git", args, { env, input, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 28 });
  }

  /** As `WorldRepository.push`. */
  commit(branch: string, files: Record<string, string | null>, options: { amend?: boolean; forkOf?: string } = {}) {
    const start = this.tip(branch, options.forkOf) ?? this.tip("main");
    const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`;
    const script = [
      `commit ${refOf(branch, options.forkOf)}\nmark :1\n`,
      `committer Test <test@example.com> ${Math.floor(Date.now() / 1000)} +0000\n`,
      data(`Change ${++this.commits}`),
      start ? `from ${start}${options.amend ? "^" : ""}\n` : "",
      options.amend ? `M 040000 ${this.git(["rev-parse", `${start}^{tree}`]).trim()} ""\n` : "",
      ...Object.entries(files).map(([path, text]) =>
        text === null ? `D ${JSON.stringify(path)}\n` : `M 100644 inline ${JSON.stringify(path)}\n${data(text)}`,
      ),
      "\nget-mark :1\n",
    ];
    // Unforced, it fails rather than drop a commit that has just been pushed over HTTP.
    return this.git(["fast-import", "--quiet", ...(options.amend ? ["--force"] : [])], script.join("")).trim();
  }

  tip(branch: string, forkOf?: string): string | null {
    return this.refs().get(refOf(branch, forkOf)) ?? null;
  }

  /** Every ref's commit, by its full name. */
  refs(): Map<string, string> {
    const rows = this.git(["for-each-ref", "--format=%(refname) %(objectname)"]).matchAll(/^(\S+) (\w+)$/gm);
    return new Map([...rows].map(([, name, sha]) => [name, sha]));
  }

  setRef(ref: string, sha: string): void {
    this.git(["update-ref", ref, sha]);
  }

  hasCommit(sha: string): boolean {
    return this.git(["cat-file", "--batch-check"], `${sha}\n`).includes(" commit ");
  }

  read(revision: string, path: string): string {
    return this.git(["show", `${revision}:${path}`]);
  }

  /** Pushes over HTTP are refused from now on. `commit` still works. */
  protect(branch: string): void {
    this.protectedBranches.add(branch);
    appendFileSync(join(this.path, "protected"), `refs/heads/${branch}\n`);
  }

  /** The hunks of each file changed since the merge base, by its new path (a deleted file's old one). */
  hunks(base: string, head: string): Map<string, HunkLine[][]> {
    const diff = this.git(["-c", "core.quotePath=false", "diff", "-M", "--no-prefix", `${base}...${head}`]);
    const files = new Map<string, HunkLine[][]>();
    for (const section of diff.split(/^diff --git .*\n/m).slice(1)) {
      const [header, ...hunks] = section.split(/^@@ /m);
      const [, oldPath, newPath] = /^--- (.*?)\t?\n\+\+\+ (.*?)\t?$/m.exec(header) ?? [];
      if (newPath) files.set(newPath === "/dev/null" ? oldPath : newPath, hunks.map(linesOf));
    }
    return files;
  }

  remove(): void {
    rmSync(this.path, { recursive: true, force: true });
  }
}

function refOf(branch: string, forkOf?: string): string {
  return forkOf ? `refs/forks/${forkOf}/${branch}` : `refs/heads/${branch}`;
}

function linesOf(hunk: string): HunkLine[] {
  const [header, ...lines] = hunk.split("\n");
  let [oldLine, newLine] = /^-(\d+)\S* \+(\d+)/.exec(header).slice(1).map(Number);
  return lines
    .filter((line) => /^[-+ ]/.test(line))
    .map((line) => ({ old: line[0] === "+" ? null : oldLine++, new: line[0] === "-" ? null : newLine++ }));
}
