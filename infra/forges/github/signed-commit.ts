import { isUtf8 } from "node:buffer";
import { z } from "zod";
import { UserError } from "../../../domain/errors.ts";
import { blobsOf } from "../../git/blobs.ts";
import type { Mirror } from "../../git/mirror.ts";
import { isGone } from "../../git/mirror-health.ts";
import type { Remote } from "../../git/remote.ts";
import { changedEntries, MODES } from "../../git/tree-entries.ts";
import { ForgeError, isForgeError, nullIfNotFound } from "../errors.ts";
import type { InstalledRepo } from "./app.ts";
import type { Client } from "./client.ts";
import { Sha } from "./shapes.ts";

const GIT = "/repos/{owner}/{repo}/git";
/** Text up to this much in all travels in the tree's one request. */
const MAX_INLINE_BYTES = 2 * 2 ** 20;
/** Each other file takes a write of its own, and GitHub allows 80 writes a minute. */
const MAX_UPLOADS = 50;
const MAX_FILE_BYTES = 25 * 2 ** 20;

const CLASSIC_RULE = `query ($owner: String!, $name: String!, $ref: String!) {
  repository(owner: $owner, name: $name) { ref(qualifiedName: $ref) { refUpdateRule { requiresSignatures } } }
}`;

const Created = z.object({ sha: Sha });
const Commit = Created.extend({ verification: z.object({ verified: z.boolean(), reason: z.string() }) });
const Rule = z.object({ requiresSignatures: z.boolean() }).nullable();
const ClassicRule = z.object({ repository: z.object({ ref: z.object({ refUpdateRule: Rule }).nullable() }) });

/** See `Forge.signCommit`. The rules are read only on a failure, since a later target may require what these do not. */
export async function signCommit(
  repo: InstalledRepo,
  remote: () => Promise<Remote>,
  mirror: Mirror,
  sha: string,
  branches: string[],
): Promise<string> {
  try {
    const signed = await createSignedCopy(repo.client({ contents: "write" }), mirror, sha);
    await mirror.ensureCommits([signed], remote).catch((error) => {
      throw isGone(error)
        ? new ForgeError("rejected", "GitHub signed the commit, but does not let it be fetched.")
        : error;
    });
    return signed;
  } catch (error) {
    if (!isForgeError(error, "rejected", "not-found", "permission")) throw error;
    for (const branch of branches) {
      if (!(await requiresSignatures(repo, branch))) continue;
      const fix = "Apply the patch from the task's page, and sign that commit yourself.";
      throw new UserError(`${branch} requires signed commits, so nothing was pushed. ${error.message} ${fix}`);
    }
    return sha;
  }
}

/** GitHub signs a commit that an App creates through the API, provided that it names no author or committer. */
async function createSignedCopy(client: Client, mirror: Mirror, sha: string): Promise<string> {
  const [tree = "", parent = "", base_tree] = (
    await mirror.git(["rev-parse", `${sha}^{tree}`, `${sha}^`, `${sha}^^{tree}`])
  ).split("\n");
  const entries = await uploadChanges(client, mirror, parent, sha);
  const built = await client.get(`POST ${GIT}/trees`, { base_tree, tree: entries }, Created);
  // For example, a file's name is not UTF-8.
  if (built.sha !== tree) throw new ForgeError("rejected", "GitHub's API cannot store these files as they are.");
  const message = await mirror.git(["log", "-1", "--format=%B", sha]);
  const commit = await client.get(`POST ${GIT}/commits`, { message, tree, parents: [parent] }, Commit);
  if (commit.verification.verified) return commit.sha;
  const fix = "On Enterprise Server, an administrator can turn on web commit signing.";
  throw new ForgeError("rejected", `GitHub did not sign the commit (${commit.verification.reason}). ${fix}`);
}

/** Returns the entries that turn the parent's tree into the commit's. */
async function uploadChanges(client: Client, mirror: Mirror, parent: string, sha: string): Promise<object[]> {
  const entry = (path: string, mode: string) => ({ path, mode, type: mode === MODES.submodule ? "commit" : "blob" });
  const entries: object[] = [];
  const written: { path: string; mode: string; oid: string; maxBytes: number }[] = [];
  for (const { path, oldPath, before, after } of await changedEntries(mirror, parent, sha)) {
    if (before && (oldPath !== null || !after)) entries.push({ ...entry(oldPath ?? path, before.mode), sha: null });
    if (!after) continue;
    const needsContent = after.oid !== before?.oid && after.mode !== MODES.submodule;
    if (needsContent) written.push({ path, ...after, maxBytes: MAX_FILE_BYTES });
    else entries.push({ ...entry(path, after.mode), sha: after.oid });
  }

  const uploads: Buffer[] = [];
  const blobs = blobsOf(mirror, written);
  let room = MAX_INLINE_BYTES;
  try {
    for (const { path, mode, oid } of written) {
      const blob = (await blobs.next()).value;
      const isInline =
        blob.bytes.length > 0 && blob.bytes.length <= room && isUtf8(blob.bytes) && !blob.bytes.includes(0);
      entries.push({ ...entry(path, mode), ...(isInline ? { content: blob.bytes.toString() } : { sha: oid }) });
      if (isInline) room -= blob.bytes.length;
      else uploads.push(blob.bytes);
      if (blob.isCut || uploads.length > MAX_UPLOADS)
        throw new ForgeError("rejected", "The fix is too large to be signed through GitHub's API.");
    }
  } finally {
    await blobs.return(undefined);
  }
  for (const bytes of uploads)
    await client.send(`POST ${GIT}/blobs`, { content: bytes.toString("base64"), encoding: "base64" });
  return entries;
}

/** A ruleset or a classic protection rule may say so, and each has its own API. */
async function requiresSignatures(repo: InstalledRepo, branch: string): Promise<boolean> {
  const client = repo.client({ contents: "read", metadata: "read" });
  const route = "GET /repos/{owner}/{repo}/rules/branches/{branch}";
  // Older servers have no rulesets, and some plans none for private repositories.
  const rules = await client
    .list(route, { branch }, z.array(z.object({ type: z.string() })))
    .catch((error) => (isForgeError(error, "permission") ? null : nullIfNotFound(error)));
  if (rules?.some(({ type }) => type === "required_signatures")) return true;
  const { owner, name } = repo.repository;
  const { repository } = await client.graphql(CLASSIC_RULE, { owner, name, ref: `refs/heads/${branch}` }, ClassicRule);
  return repository.ref?.refUpdateRule?.requiresSignatures ?? false;
}
