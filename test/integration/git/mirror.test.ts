import { expect, test } from "@jest/globals";
import { mirrorOf } from "../../../infra/git/mirror.ts";
import { readGuidance } from "../../../infra/git/read-guidance.ts";
import { Remote } from "../../../infra/git/remote.ts";
import { repos } from "./support.ts";

async function mirrored(files) {
  const repository = repos.create();
  const mirror = mirrorOf(repos.folder(), "one");
  const fetch = (sha: string) => mirror.ensureCommits([sha], async () => new Remote(repository.folder));
  const sha = repository.commit(files);
  await fetch(sha);
  return { repository, mirror, fetch, sha };
}

test("a mirror knows which commits it keeps, whether or not their refs are packed", async () => {
  const { repository, mirror, fetch, sha } = await mirrored({ a: "1" });
  const later = repository.commit({ a: "2" });
  expect(await mirror.kept([sha, later])).toEqual([sha]);
  await mirror.git(["pack-refs", "--all"]);
  expect(await mirror.kept([sha, later])).toEqual([sha]);
  await fetch(later);
  expect(await mirror.kept([sha, later])).toEqual([sha, later]);
});

test.each([
  [1_000_000, "the rules for this change pass"],
  [1_000_001, "is over 1 MB"],
  [3_000_000, "is over 1 MB"],
])("a rules file of %d bytes is refused with its cause", async (bytes, cause) => {
  const { mirror, sha } = await mirrored({ "REVIEW.md": "a".repeat(bytes) });
  await expect(readGuidance(mirror, sha, ["a"])).rejects.toThrow(cause);
});
