import { afterAll, expect, test } from "@jest/globals";
import { parsePatch } from "../../../domain/diff/parse-patch.ts";
import { repositories } from "../../support/repository.ts";

const repos = repositories();
afterAll(repos.remove);

function filesOf(base, change) {
  const git = repos.withChange(base, change);
  return parsePatch(`${git.git("diff-tree", "-r", "--find-renames", "--patch", "--binary", "main", "feature")}\n`);
}

test("files have their real names", () => {
  const names = ['Ávila/pay "v2".py', "a b/c.txt", "back\\123\tslash", "line\nbreak", "plain.js"];
  const files = filesOf({}, Object.fromEntries(names.map((name) => [name, "diff --git a/x b/x\n"])));
  expect(files.map(({ path }) => path).sort()).toEqual(names.sort());
});

test("what the lines would hide is noted", () => {
  const files = filesOf(
    { ends: "a\n", gone: "a\n", mode: "a\n", text: "a\n" },
    {
      data: "\0",
      ends: "a\r\n",
      gone: null,
      link: { link: "/etc" },
      mode: { executable: "a\n" },
      text: "new mode 1\n",
    },
  );
  expect(files.map(({ path, status, notes }) => [path, status, ...notes])).toEqual([
    ["data", "added", "binary, so its content cannot be shown"],
    ["ends", "modified", "changed lines now end in CRLF"],
    ["gone", "deleted"],
    ["link", "added", "no newline at the end", "a symbolic link"],
    ["mode", "modified", "mode 100644 became 100755"],
    ["text", "modified"],
  ]);
});

test("a rename is one file, with both of its names", () => {
  const text = "rename from x\nrename to y\nthree\nfour\n";
  const files = filesOf(
    { "a b.txt": text, plain: "same\n" },
    { "a b.txt": null, 'Ávila/"c".txt': `${text}five\n`, plain: null, "z/plain": "same\n" },
  );
  expect(files.map(({ oldPath, path, status, hunks }) => [oldPath, path, status, hunks.length])).toEqual([
    ["plain", "z/plain", "renamed", 0],
    ["a b.txt", 'Ávila/"c".txt', "renamed", 1],
  ]);
});
