import { existsSync, lstatSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { TestRepository } from "../../support/repository.ts";
import { read, repos } from "./support.ts";

const UNCOMMITTED = { uncommitted: true };
const sample = (...flags: string[]) =>
  repos.withChange({ "src/a.js": "a\n", "lib/b.js": "b\n", "REVIEW.md": "Rule." }, { "src/a.js": "A\n" }, ...flags);

/** Every path with its time and size. */
function stateOf(folder: string): string[] {
  return readdirSync(folder, { recursive: true }).map((name) => {
    const { mtimeMs, size } = lstatSync(join(folder, name));
    return `${name} ${mtimeMs} ${size}`;
  });
}

/** Sets every program that git could run for this repository to one that leaves a mark. */
function watchPrograms(repository: TestRepository): string {
  const programs = new TestRepository(repos.folder());
  const mark = join(programs.folder, "ran");
  const script = { executable: `#!/bin/sh\ntouch ${mark}\n` };
  programs.write({ program: script, "post-index-change": script, "reference-transaction": script });
  repository.git("config", "core.hooksPath", programs.folder);
  for (const name of ["core.fsmonitor", "filter.x.clean", "filter.x.smudge", "diff.x.textconv", "diff.external"])
    repository.git("config", name, join(programs.folder, "program"));
  repository.write({ ".gitattributes": "* filter=x diff=x\n" });
  return mark;
}

describe("--uncommitted", () => {
  test("adds staged, unstaged, new and removed files, and leaves the repository untouched", async () => {
    const repository = sample();
    repository.write({ staged: "s\n" });
    repository.git("add", "staged");
    repository.write({ "src/a.js": "unsaved\n", "new.js": "a\n", "REVIEW.md": null });
    const before = stateOf(repository.folder);
    const review = await read(repository.folder, UNCOMMITTED);
    expect(review.toRead).toEqual(["REVIEW.md", "new.js", "src/a.js", "staged"]);
    expect(review.rules).toMatchObject([{ text: "Rule." }]);
    expect(readFileSync(join((await review.clone()).folder, "src/a.js"), "utf8")).toBe("unsaved\n");
    expect(stateOf(repository.folder)).toEqual(before);
    expect((await read(repository.folder)).toRead).toEqual(["src/a.js"]);
  });

  test("ignored files stay out of the diff and the clone", async () => {
    const repository = sample();
    repository.write({ ".gitignore": ".env\n", ".git/info/exclude": "notes\n", ".git/mine": "*.pem\n" });
    repository.git("config", "core.excludesFile", join(repository.folder, ".git/mine"));
    repository.write({ ".env": "secret", notes: "secret", "key.pem": "secret" });
    const review = await read(repository.folder, UNCOMMITTED);
    expect(review.toRead).toEqual([".gitignore", "src/a.js"]);
    expect(readdirSync((await review.clone()).folder)).toEqual([".git", ".gitignore", "REVIEW.md", "lib", "src"]);
  });

  test("runs no hook, filter or monitor of the repository or its submodules", async () => {
    const repository = sample();
    repository.git("clone", "--quiet", sample().folder, "vendor");
    repository.commit({});
    const vendor = new TestRepository(join(repository.folder, "vendor"));
    const marks = [repository, vendor].map(watchPrograms);
    for (const { folder } of [repository, vendor]) utimesSync(join(folder, "lib/b.js"), 1, 1);
    const review = await read(repository.folder, UNCOMMITTED);
    await review.clone();
    expect(review.toRead).toEqual([".gitattributes", "src/a.js"]);
    expect(marks.map(existsSync)).toEqual([false, false]);
  });

  test("lists a submodule that was moved to another commit", async () => {
    const repository = sample();
    repository.git("clone", "--quiet", sample().folder, "vendor");
    const base = repository.commit({});
    new TestRepository(join(repository.folder, "vendor")).commit({});
    const { skipped } = await read(repository.folder, { ...UNCOMMITTED, base });
    expect(skipped).toEqual([{ path: "vendor", reason: "submodule" }]);
  });

  test("follows a file that became a folder, and the reverse", async () => {
    const repository = sample();
    repository.write({ "src/a.js": null, "src/a.js/inner": "i\n", lib: "l\n" });
    const { toRead } = await read(repository.folder, UNCOMMITTED);
    expect(toRead).toEqual(["lib", "lib/b.js", "src/a.js", "src/a.js/inner"]);
  });

  test("reads the whole of a linked work tree, from any of its folders", async () => {
    const repository = sample();
    const linked = new TestRepository(repos.folder());
    repository.git("worktree", "add", "--detach", linked.folder, "main");
    repository.write({ other: "o\n" });
    linked.write({ "lib/b.js": "B\n" });
    expect((await read(join(linked.folder, "src"), UNCOMMITTED)).toRead).toEqual(["lib/b.js"]);
  });

  test.each([
    ["a split index", ["update-index", "--split-index"]],
    ["a sparse checkout", ["sparse-checkout", "set", "src"]],
    ["a sparse index", ["sparse-checkout", "set", "--sparse-index", "src"]],
  ])("works with %s", async (_, command) => {
    const repository = sample();
    repository.git(...command);
    repository.write({ "src/new.js": "n\n" });
    const before = stateOf(repository.folder);
    const review = await read(repository.folder, UNCOMMITTED);
    expect(stateOf(repository.folder)).toEqual(before);
    expect(review.toRead).toEqual(["src/a.js", "src/new.js"]);
    expect((await review.clone()).git("status", "--short")).toBe("");
  });
});

describe("kinds of repository", () => {
  test("the agent's clone has the history, no remote and nothing of other branches", async () => {
    const repository = sample();
    repository.branch("private");
    const hidden = repository.commit({ secret: "s\n" });
    const clone = await (await read(repository.folder, { head: "feature" })).clone();
    expect(clone.git("log", "--format=%s")).toBe("Change files\nStart");
    expect(clone.git("remote")).toBe("");
    expect(() => clone.git("cat-file", "-e", hidden)).toThrow();
  });

  test("SHA-256", async () => {
    const repository = sample("--object-format=sha256");
    repository.write({ new: "n\n" });
    const review = await read(repository.folder, UNCOMMITTED);
    expect((await review.clone()).git("diff", "--name-only", "base")).toBe("new\nsrc/a.js");
  });

  test("a bare one", async () => {
    const { folder } = repos.clone(sample(), "--bare");
    expect((await read(folder)).toRead).toEqual(["src/a.js"]);
    await expect(read(folder, UNCOMMITTED)).rejects.toThrow("Leave out --uncommitted");
  });

  test("a shallow clone needs the merge base", async () => {
    const source = sample();
    source.commit({ c: "c\n" });
    const tips = repos.clone(source, "--depth=1", "--no-single-branch");
    await expect(read(tips.folder, { base: "origin/main" })).rejects.toThrow("git fetch --unshallow");
    const review = await read(repos.clone(source, "--depth=2").folder, { base: "HEAD~" });
    expect(review.toRead).toEqual(["c"]);
    expect((await review.clone()).git("rev-list", "--count", "HEAD")).toBe("2");
  });

  test.each(["blob:none", "tree:0"])("a partial clone (%s) needs the files of both ends", async (filter) => {
    const source = sample();
    source.commit({ "src/a.js": "later\n" });
    source.git("config", "uploadpack.allowFilter", "true");
    const base = { base: "origin/main" };
    const [refetched, visited] = [1, 2].map(() => repos.clone(source, `--filter=${filter}`));
    await expect(read(refetched.folder, base)).rejects.toThrow('Run "git fetch --refetch --no-filter"');
    refetched.git("fetch", "--refetch", "--no-filter");
    visited.git("switch", "main");
    visited.git("switch", "feature");
    for (const { folder } of [refetched, visited]) {
      const review = await read(folder, base);
      expect((await review.clone()).git("diff", "base")).toContain("-a\n+later");
    }
  });
});

describe("bad input", () => {
  test.each([
    ["an unknown base", { base: "nope" }, "--base nope: no such branch, tag or commit"],
    ["an unknown head", { head: "nope" }, "--head nope: no such branch, tag or commit"],
    ["a ref like a flag", { base: "--all" }, "no such branch"],
    ["a range", { base: "main..feature" }, "no such branch"],
    ["a file's name", { base: "main:REVIEW.md" }, "no such branch"],
    ["--uncommitted away from HEAD", { head: "main", uncommitted: true }, "Leave one of them out"],
  ])("%s", async (_, options, message) => {
    await expect(read(sample().folder, options)).rejects.toThrow(message);
  });

  test("a path that is no usable repository", async () => {
    await expect(read(join(repos.folder(), "missing"))).rejects.toThrow("is not a folder");
    await expect(read(repos.folder())).rejects.toThrow("is not a git repository");
    await expect(read(repos.create().folder)).rejects.toThrow("has no commits yet");
  });

  test("a base that is only on the remote, unrelated or not to be guessed", async () => {
    const repository = sample();
    await expect(read(repos.clone(repository).folder, { base: "main" })).rejects.toThrow("Try --base origin/main");
    repository.git("switch", "--orphan", "alone");
    repository.commit({});
    await expect(read(repository.folder)).rejects.toThrow("share no history");
    repository.git("branch", "-D", "main");
    await expect(read(repository.folder)).rejects.toThrow("Name one with --base");
  });
});
