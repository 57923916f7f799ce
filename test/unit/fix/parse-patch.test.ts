import { afterAll, expect, test } from "@jest/globals";
import { parsePatch } from "../../../domain/diff/parse-patch.ts";
import { repositories } from "../../support/repository.ts";

const repos = repositories();
afterAll(repos.remove);

function filesOf(base, change) {
  const git = repos.withChange(base, change);
  return parsePatch(`${git.git("diff-tree", "-r", "--patch", "--binary", "main", "feature")}\n`);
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
