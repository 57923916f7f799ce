import { randomUUID } from "node:crypto";
import { afterAll, expect, test } from "@jest/globals";
import { withheldBy } from "../../../domain/review/withheld.ts";
import { mirrorOf } from "../../../infra/git/mirror.ts";
import { Remote } from "../../../infra/git/remote.ts";
import { commitTypedPatch } from "../../../infra/git/trial-commit.ts";
import { repositories } from "../../support/repository.ts";

const made = repositories();
afterAll(() => made.remove());
const source = made.withChange({ "private/x": "hidden\n", "a.js": "one\n" }, { "b.js": "one\r\n" });
const [head, blob] = source.git("rev-parse", "feature", "feature:private/x").split("\n");
const mirror = mirrorOf(made.folder(), randomUUID());
await mirror.ensureCommits([head], async () => new Remote(source.folder));

const header = (from, to = from) => `diff --git a/${from} b/${to}\n`;
const edit = (path, line, to = path) => `--- a/${path}\n+++ b/${to}\n@@ -1 +1 @@\n-${line}\n+two\n`;

test.each([
  [
    "edits two files",
    `${header("a.js")}index 1..2\n${edit("a.js", "one")}${header("b.js")}${edit("b.js", "one\r")}`,
    ["a.js", "b.js"],
  ],
  ["adds a file", `${header("c.js")}new file mode 100644\n--- /dev/null\n+++ b/c.js\n@@ -0,0 +1 @@\n+new\n`, ["c.js"]],
  [
    "copies a withheld file",
    `${header("private/x", "c")}similarity index 100%\ncopy from private/x\ncopy to c\n`,
    undefined,
  ],
  [
    "names a withheld blob",
    `${header("c")}new file mode 100644\nindex ${"0".repeat(40)}..${blob}\nBinary files /dev/null and b/c differ\n`,
    undefined,
  ],
  ["guesses a withheld line", edit("private/x", "hidden"), undefined],
  ["edits a withheld file into another", header("private/x", "c") + edit("private/x", "hidden", "c"), undefined],
])("a verifier's patch that %s", async (_, diff, paths) => {
  const fixed = await commitTypedPatch(mirror, head, diff, withheldBy({ path_filters: ["!private/**"] }));
  expect(fixed?.paths).toEqual(paths);
});
