import { afterAll, expect, test } from "@jest/globals";
import { withPushedChange } from "../../../cli/hook/pushed-change.ts";
import { parseUpdates, pushedRefs } from "../../../cli/hook/pushed-refs.ts";
import { LocalRepository } from "../../../infra/git/local-repository.ts";
import { cloneWithRemote } from "../../support/pushing.ts";
import { repositories, type TestRepository } from "../../support/repository.ts";

const repos = repositories();
afterAll(repos.remove);

/** What would be reviewed for each ref, from what a real "git push" tells its hook. */
async function reviewed(clone: TestRepository, ...args: string[]) {
  clone.write({ ".git/hooks/pre-push": { executable: '#!/bin/sh\necho "$1" > .git/input; cat >> .git/input\n' } });
  clone.git("push", "--dry-run", ...args);
  const [remote, ...lines] = clone.git("-c", "alias.input=!cat .git/input", "input").split("\n");
  const source = await LocalRepository.open(clone.folder);
  const seen = {};
  for await (const pushed of pushedRefs(source, remote, parseUpdates(lines.join("\n")), undefined)) {
    await withPushedChange(source, pushed, async ({ change: { source, pull } }) => {
      const patch = await source.git(["diff", `${pull.baseSha}...${pull.headSha}`]);
      const rules = await source.git(["cat-file", "blob", `${pull.baseSha}:REVIEW.md`], [128]);
      seen[pull.headRef] = `${(patch.match(/^[+-]\w+$/gm) ?? []).join(" ")} under ${rules || "no rules"}`;
    });
  }
  return seen;
}

/** `feature` is on the remote, and has loosened its own rules. `main` has moved on since. */
function withPushedBranch() {
  const { clone, remote } = cloneWithRemote(repos, { "REVIEW.md": "strict\n", shared: "old\n" });
  clone.branch("feature");
  clone.commit({ "REVIEW.md": "lax\n", shared: "mine\n" });
  clone.git("switch", "main");
  clone.commit({ theirs: "theirs\n" });
  clone.git("push", "origin", "main", "feature");
  clone.git("switch", "feature");
  return { clone, remote };
}

test("only the commits that the remote lacks are reviewed, under the default branch's rules", async () => {
  const { clone, remote } = withPushedBranch();
  clone.commit({ one: "one\n" });
  clone.branch("stacked");
  clone.commit({ two: "two\n" });
  clone.git("tag", "--annotate", "-m", "Release", "v1");
  clone.git("switch", "main");
  expect(await reviewed(clone, "origin", "stacked", "feature", "v1")).toEqual({
    feature: "+one under strict",
    stacked: "+two under strict",
  });
  expect(await reviewed(clone, remote.folder, "v1")).toEqual({ v1: "+one +two under strict" });
});

test("a deletion, a rewind, notes, and names for what the remote has need no review", async () => {
  const { clone } = withPushedBranch();
  clone.git("tag", "file", "HEAD:shared");
  clone.git("notes", "add", "-m", "Seen");
  const refs = [":feature", "feature:refs/heads/copy", "+main~1:main", "file", "refs/notes/commits"];
  expect(await reviewed(clone, "origin", ...refs)).toEqual({});
});

test("others' work is left out after a merge or a rebase, and the resolution of a conflict is not", async () => {
  const { clone } = withPushedBranch();
  clone.git("branch", "rebased");
  clone.git("rebase", "main", "rebased");
  expect(await reviewed(clone, "origin", "+rebased:feature")).toEqual({
    feature: "-strict +lax -old +mine under strict",
  });

  clone.git("switch", "main");
  clone.commit({ shared: "other\n" });
  clone.git("push", "origin", "main");
  clone.git("switch", "feature");
  expect(() => clone.git("merge", "main")).toThrow();
  clone.commit({ shared: "mine\nother\nresolved\n" });
  expect(await reviewed(clone, "origin", "feature")).toEqual({
    feature: expect.stringMatching(/^(-\w+ )?(\+\w+ )?(-\w+ )?\+resolved under strict$/),
  });
});

test("a remote's commit that this clone lacks is no obstacle", async () => {
  const { clone, remote } = withPushedBranch();
  remote.git("update-ref", "refs/heads/feature", remote.git("commit-tree", "main^{tree}", "-m", "Unseen"));
  clone.commit({ one: "one\n" });
  expect(await reviewed(clone, "--force", "origin", "feature")).toEqual({ feature: "+one under strict" });
});

test("what the remote has dropped since the last fetch is reviewed again", async () => {
  const { clone, remote } = withPushedBranch();
  clone.git("remote", "set-head", "origin", "main");
  remote.git("update-ref", "-d", "refs/heads/feature");
  remote.git("update-ref", "refs/heads/main", "main~1");
  expect(await reviewed(clone, "origin", "main", "feature")).toEqual({
    main: "+theirs under strict",
    feature: "-strict +lax -old +mine under strict",
  });
});

test.each(["sha1", "sha256"])(
  "the first push to an empty %s remote is read whole, and sets no rules",
  async (format) => {
    const clone = repos.create(`--object-format=${format}`);
    clone.commit({ "REVIEW.md": "lax\n" });
    const remote = repos.create("--bare", `--object-format=${format}`);
    expect(await reviewed(clone, remote.folder, "main")).toEqual({ main: "+lax under no rules" });
  },
);
