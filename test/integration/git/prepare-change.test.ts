import { chmodSync, copyFileSync, existsSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test } from "@jest/globals";
import { localChange } from "../../../cli/local/local-change.ts";
import { splitPathArguments } from "../../../cli/local/path-arguments.ts";
import { prepareChange } from "../../../cli/local/prepare-change.ts";
import { patchWorkTree } from "../../../infra/git/patch-work-tree.ts";
import { readSnapshot } from "../../../infra/git/read-snapshot.ts";
import { repos } from "./support.ts";

const runConfig = { runtime: "custom", limits: { tokens: 2_000_000, requests: 200, usd: null }, prices: {} };
const prepare = async (folder: string, options = {}) =>
  prepareChange(await localChange(folder, options), repos.folder());

async function read(folder: string, options = {}) {
  const { mirror, rulesSha, head, pull, selected, notes } = await prepare(folder, options);
  const context = { pull, runConfig: { ...runConfig, selected }, earlier: null, hasOpenFindings: false };
  const snapshot = await readSnapshot(mirror, { base: rulesSha, head }, context);
  const added = snapshot.diffs.map(({ path, hunks }) => [
    path,
    hunks[0]?.lines.filter((line) => line[0] === "+").join(),
  ]);
  return { ...snapshot, notes, added: Object.fromEntries(added) };
}

const sample = () =>
  repos.withChange({ "src/a.js": "a\n", "lib/b.js": "b\n", "c.js": "c\n" }, { "src/a.js": "A\n", "lib/b.js": "B\n" });

describe("--staged", () => {
  afterEach(() => delete process.env.GIT_INDEX_FILE);

  test("is the index against HEAD, or against a given base, and never the work tree", async () => {
    const repository = sample();
    repository.write({ "c.js": "staged\n" });
    repository.git("add", "c.js");
    repository.write({ "c.js": "edited\n", "new.js": "new\n" });
    expect((await read(repository.folder, { staged: true })).added).toEqual({ "c.js": "+staged" });
    const withBase = await read(repository.folder, { staged: true, base: "main" });
    expect(withBase.added).toEqual({ "c.js": "+staged", "src/a.js": "+A", "lib/b.js": "+B" });
  });

  test("reads the index that git names to a pre-commit hook, and not another repository's", async () => {
    const [repository, other] = [sample(), sample()];
    repository.write({ "c.js": "about to be committed\n" });
    repository.git("add", "c.js");
    process.env.GIT_INDEX_FILE = join(repository.folder, ".git/next-index-1.lock");
    copyFileSync(join(repository.folder, ".git/index"), process.env.GIT_INDEX_FILE);
    repository.git("reset", "--quiet");
    expect((await read(repository.folder, { staged: true })).added).toEqual({ "c.js": "+about to be committed" });
    expect((await prepare(other.folder, { staged: true })).isEmpty).toBe(true);
  });

  test("obeys the default branch, even where that is newer than the branch", async () => {
    const repository = sample();
    repository.git("switch", "--quiet", "main");
    repository.commit({ ".assay.yaml": 'path_filters: ["!lib/**"]\n' });
    repository.git("switch", "--quiet", "feature");
    repository.write({ "c.js": "staged\n", "lib/b.js": "private\n" });
    repository.git("add", "--all");
    const { added, skipped } = await read(repository.folder, { staged: true });
    expect([added, skipped]).toEqual([{ "c.js": "+staged" }, [{ path: "lib/b.js", reason: "excluded" }]]);
    repository.write({ ".assay.yaml": "# Older than the exclusion\n" });
    await expect(prepare(repository.folder, { localRules: true })).rejects.toThrow(
      /main has changed ".assay.yaml" too/,
    );
  });

  test("works before the first commit", async () => {
    const repository = repos.create();
    expect((await prepare(repository.folder, { staged: true })).isEmpty).toBe(true);
    repository.write({ "a.js": "a\n", "b.js": "b\n" });
    repository.git("add", "a.js");
    expect((await read(repository.folder, { staged: true })).added).toEqual({ "a.js": "+a" });
  });

  test("refuses an open conflict", async () => {
    const repository = sample();
    repository.branch("other", "main");
    repository.commit({ "src/a.js": "other\n" });
    expect(() => repository.git("merge", "feature")).toThrow();
    await expect(prepare(join(repository.folder, "lib"), { staged: true })).rejects.toThrow(/"src\/a.js".*git add/);
  });
});

test("a change is empty only if neither the work tree nor the index differs from the merge base", async () => {
  const repository = repos.withChange({ "a.js": "a\n" }, { "a.js": "b\n" });
  repository.commit({ "a.js": "a\n" });
  expect((await prepare(repository.folder, { uncommitted: true })).isEmpty).toBe(true);
  repository.write({ "a.js": "bug\n" });
  repository.git("add", "a.js");
  repository.write({ "a.js": "a\n" });
  expect((await prepare(repository.folder, { uncommitted: true })).isEmpty).toBe(false);
});

describe("paths", () => {
  const repository = sample();
  repository.commit({ "c.js": null, "[id]/moved.js": "c\n" });
  const link = join(repos.folder(), "link");
  symlinkSync(repository.folder, link);

  test.each([
    ["", ["src"], ["src/a.js"]],
    ["", ["./src/", "lib/b.js"], ["lib/b.js", "src/a.js"]],
    ["src", ["."], ["src/a.js"]],
    ["src", ["../lib"], ["lib/b.js"]],
    ["", ["."], ["[id]/moved.js", "lib/b.js", "src/a.js"]],
    ["", ["*/b.js"], ["lib/b.js"]],
    ["", ["c.js"], ["[id]/moved.js"]],
    ["", ["[id]/moved.js"], ["[id]/moved.js"]],
    ["", [join(link, "src/a.js")], ["src/a.js"]],
  ])(
    "in %j, %j narrow the review to %j, and the rest is on record as not selected",
    async (folder, paths, expected) => {
      const { added, skipped } = await read(join(repository.folder, folder), { paths });
      expect(Object.keys(added)).toEqual(expected);
      expect(skipped.map(({ reason }) => reason)).toEqual(Array(3 - expected.length).fill("not selected"));
    },
  );

  test.each(["scr", "", "../elsewhere", ":(exclude)src"])("%j is refused, even beside a good one", async (path) => {
    await expect(prepare(repository.folder, { paths: ["src", path] })).rejects.toThrow(/names no file/);
  });

  test("that hold no reviewed change are an empty change, unless they hold edits that would go unread", async () => {
    const repository = repos.withChange({ "c.js": "c\n", code: { link: "src" } }, { "src/a.js": "a\n" });
    const narrowed = (...paths: string[]) => prepare(repository.folder, { paths });
    expect(await narrowed("code/")).toMatchObject({ isEmpty: false, selected: ["src/a.js"] });
    expect(await narrowed("c.js")).toMatchObject({
      isEmpty: true,
      emptyNote: 'There is no change in "c.js" against main.',
    });
    repository.write({ "c.js": "edited\n", "new.js": "new\n" });
    for (const path of ["c.js", "new.js"]) await expect(narrowed(path)).rejects.toThrow(/Add --uncommitted/);
    expect((await narrowed("src", "c.js")).notes).toEqual([expect.stringMatching(/"c.js".*Add --uncommitted/)]);
  });

  const [root, src, file] = ["", "src", "src/a.js"].map((path) => join(repository.folder, path));
  test.each([
    [[], 0, ".", []],
    [[src], 0, src, []],
    [[src], 1, src, [src]],
    [[file], 0, src, [file]],
    [[src, "a.js"], 1, src, ["a.js"]],
    [[root, "src", "lib"], 0, root, ["src", "lib"]],
    [["cli", "docs"], 0, ".", ["cli", "docs"]],
    [["deleted.js"], 0, ".", ["deleted.js"]],
    [["/no/such/repository"], 0, "/no/such/repository", []],
  ])("the arguments %j, %i of them after dashes", (args, afterDashes, folder, paths) => {
    expect(splitPathArguments(args, afterDashes)).toEqual({ folder, paths });
  });
});

describe("--local-rules", () => {
  test("takes rules, guidance and configuration from the work tree, and reviews the same change", async () => {
    const base = { "a.js": "a\n", "b.js": "b\n", "lib/REVIEW.md": "Dropped.\n", "lib/c.js": "c\n" };
    const repository = repos.withChange(base, { "a.js": "A\n", "b.js": "B\n", "lib/c.js": "C\n" });
    repository.git("switch", "--quiet", "main");
    repository.commit({ "AGENTS.md": "Newer on the base.\n" });
    repository.git("switch", "--quiet", "feature");
    repository.write({
      "REVIEW.md": "Tried.\n",
      "lib/REVIEW.md": null,
      ".cursorrules": "Background.\n",
      ".assay.yaml": '\ufeffreviews:\r\n  path_filters: ["!b.js"]\r\n',
      "a.js": "not committed\n",
    });
    expect((await read(repository.folder)).rules).toEqual([{ path: "lib/REVIEW.md", text: "Dropped." }]);
    const { rules, context, added, mergeBase, notes } = await read(repository.folder, { localRules: true });
    expect(rules).toEqual([{ path: "REVIEW.md", text: "Tried." }]);
    expect(context.map(({ path }) => path)).toEqual(["AGENTS.md", ".cursorrules"]);
    expect([added, mergeBase]).toEqual([{ "a.js": "+A", "lib/c.js": "+C" }, repository.git("rev-parse", "HEAD^")]);
    expect(notes).toEqual([expect.stringMatching(/^Using the local .*"REVIEW.md"/)]);
  });

  test("refuses a configuration that cannot be read", async () => {
    const repository = sample();
    repository.write({ ".assay.yaml": "reviews: [\n" });
    await expect(prepare(repository.folder, { localRules: true })).rejects.toThrow(/^--local-rules: .*\.assay\.yaml/);
  });
});

describe("--fix", () => {
  test("refuses a work tree that differs from what is reviewed, apart from new files", async () => {
    const repository = sample();
    const fix = (options = {}) => prepare(repository.folder, { fix: true, ...options });
    repository.write({ "notes.txt": "mine\n" });
    expect((await fix()).isEmpty).toBe(false);
    await expect(fix({ head: "main" })).rejects.toThrow(/not at --head/);
    repository.write({ "c.js": "edited\n" });
    await expect(fix()).rejects.toThrow(/"c.js".*add --uncommitted/);
    await expect(fix({ staged: true })).rejects.toThrow(/"c.js".*Stage or stash/);
    expect((await fix({ uncommitted: true })).isEmpty).toBe(false);
    repository.git("add", "c.js");
    repository.write({ "c.js": "edited again\n" });
    await expect(fix({ uncommitted: true })).rejects.toThrow(/Run "git add" first/);
  });

  /** A work tree, and the writing of a patch to it. */
  async function withPatch(files, edits, settings: string[][] = []) {
    const repository = repos.withChange({}, files);
    repository.branch("fixed");
    const fixed = repository.commit(edits);
    for (const setting of settings) repository.git("config", ...setting);
    repository.git("switch", "--quiet", "feature");
    const { mirror, source, head } = await prepare(repository.folder, { fix: true });
    const pathOf = (path: string) => join(repository.folder, path);
    const textOf = (path: string) => readFileSync(pathOf(path), "utf8");
    return { repository, pathOf, textOf, write: () => patchWorkTree(mirror, source, head, fixed) };
  }

  test("writes edits, new files, renames and deletions, keeps line ends and modes, and leaves git's own files", async () => {
    const { repository, pathOf, textOf, write } = await withPatch(
      { "é.js": "one\ntwo\n", "old.js": "moved\n", "gone.js": "gone\n", "other.js": "other\n" },
      { "é.js": "one\n2\n", "old.js": null, "new.js": "moved\n", "gone.js": null, "bin/run": { executable: "go\n" } },
      [["core.autocrlf", "true"]],
    );
    chmodSync(pathOf("é.js"), 0o600);
    repository.write({ "other.js": "edited meanwhile\n" });
    const gitState = () => [
      readFileSync(pathOf(".git/index")),
      repository.git("count-objects"),
      repository.git("show-ref"),
    ];
    const before = gitState();
    expect((await write()).sort()).toEqual(["bin/run", "gone.js", "new.js", "old.js", "é.js"]);
    expect(["é.js", "new.js", "other.js"].map(textOf)).toEqual(["one\r\n2\r\n", "moved\r\n", "edited meanwhile\n"]);
    expect([statSync(pathOf("é.js")).mode & 0o777, statSync(pathOf("bin/run")).mode & 0o100]).toEqual([0o600, 0o100]);
    expect(["old.js", "gone.js"].map(pathOf).filter(existsSync)).toEqual([]);
    expect(gitState()).toEqual(before);
  });

  const long = (last: string) => `${"line\n".repeat(20)}${last}\n`;
  test.each([
    ["is edited far from the fix", { "é.js": `first\n${long("bug")}` }, /"é.js" changed after/],
    ["is deleted", { "é.js": null }, /"é.js" changed after/],
    ["becomes a link", { "é.js": { link: "b.js" } }, /"é.js" changed after/],
    ["takes the name of a new one", { "lib/new.js": "mine\n" }, /lib\/new.js: already exists/],
    ["takes the name of its folder, as a link", { lib: { link: ".git" } }, /beyond a symbolic link/],
  ])("writes nothing if a file %s", async (_, meanwhile, reason) => {
    const files = { "é.js": long("bug"), "b.js": "b\n" };
    const { repository, write } = await withPatch(files, {
      "é.js": long("fixed"),
      "b.js": "B\n",
      "lib/new.js": "new\n",
    });
    repository.write(meanwhile);
    const state = () => [repository.git("status", "--short"), repository.git("diff")];
    const before = state();
    await expect(write()).rejects.toThrow(reason);
    expect(state()).toEqual(before);
  });
});
