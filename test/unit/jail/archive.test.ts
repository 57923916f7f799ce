import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { expect, test } from "@jest/globals";
import { pack } from "tar-stream";
import { listTree, writeTree } from "../../../infra/jail/docker/archive.ts";

test("files that were replaced or removed since the listing are copied as they are now", async () => {
  const root = mkdtempSync(join(tmpdir(), "assay-archive-"));
  for (const name of ["draft", "program"]) writeFileSync(join(root, name), "old");
  const entries = await listTree(root);
  rmSync(join(root, "draft"));
  writeFileSync(join(root, "program"), "new and longer");
  const archive = pack();
  const [input] = await Promise.all([buffer(archive), writeTree(archive, root, entries)]);
  rmSync(root, { recursive: true });
  expect(execFileSync("tar", ["-xOf", "-"], { input, encoding: "utf8" })).toBe("new and longer");
});
