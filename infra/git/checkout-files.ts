import { createHash } from "node:crypto";
import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { unquotePathBytes } from "../../domain/diff/paths.ts";
import { decodeText } from "../../domain/diff/text.ts";
import { type CommitFiles, isReadByRecipes } from "../../domain/environment/find-projects.ts";
import { UserError } from "../../domain/errors.ts";
import { orElse } from "../system/files.ts";
import { LocalRepository } from "./local-repository.ts";
import { MAX_MANIFEST_BYTES, MAX_TOTAL_BYTES } from "./plan-commit.ts";

/** Opens the repository that holds `folder`, at the root of its work tree. */
export async function openCheckout(folder: string): Promise<LocalRepository> {
  const source = await LocalRepository.open(folder);
  const root = await source.git(["rev-parse", "--show-toplevel"], [128]);
  if (root === "") throw new UserError(`${folder} has no work tree. Give the path of a checkout.`);
  return root === folder ? source : LocalRepository.open(root);
}

/** The files on disk that are tracked, or new and not ignored. It reads none of them, so no filter runs. */
async function listCheckout(checkout: LocalRepository) {
  const args = ["-c", "core.quotePath=true", "ls-files", "--cached", "--others", "--exclude-standard"];
  const root = Buffer.from(`${checkout.folder}/`);
  return [...new Set((await checkout.git(args)).split("\n"))].sort().flatMap((line) => {
    const name = unquotePathBytes(line);
    const stats = line !== "" && orElse(() => lstatSync(Buffer.concat([root, name])), null);
    return stats ? [{ path: name.toString(), stats }] : [];
  });
}

/**
 * Differs after any edit to the index or, with `workTree`, to a file. It also differs after a file was only touched.
 * Equal digests therefore mean equal content, and no file is read.
 */
export async function checkoutDigest(checkout: LocalRepository, { workTree }: { workTree: boolean }): Promise<string> {
  const hash = createHash("sha256").update(await checkout.git(["ls-files", "-z", "--stage"]));
  for (const { path, stats } of workTree ? await listCheckout(checkout) : []) {
    const submoduleHead = ["-C", path, "rev-parse", "--quiet", "--verify", "HEAD"];
    const state = stats.isDirectory()
      ? await checkout.git(submoduleHead, [1, 128])
      : [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs];
    hash.update(`\0${path}\0${state}`);
  }
  return hash.digest("base64url");
}

/** What recipes would see of a commit of the work tree. */
export async function readCheckout(checkout: LocalRepository): Promise<CommitFiles> {
  const files = (await listCheckout(checkout)).filter(({ stats }) => !stats.isDirectory());
  const manifests = files
    .filter(({ path, stats }) => isReadByRecipes(path) && stats.isFile() && stats.size <= MAX_MANIFEST_BYTES)
    .sort((a, b) => a.path.length - b.path.length);
  const texts = new Map<string, string>();
  let room = MAX_TOTAL_BYTES;
  for (const { path, stats } of manifests) {
    room -= stats.size;
    if (room < 0) break;
    texts.set(path, orElse(() => decodeText(readFileSync(join(checkout.folder, path)))?.text, "") ?? "");
  }
  return { paths: files.map(({ path }) => path), texts };
}
