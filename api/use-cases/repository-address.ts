import { z } from "zod";
import type { Services } from "../../app/services.ts";
import { syncRepository } from "../../app/sync/sync-repository.ts";
import { invalid } from "../../domain/errors.ts";
import { fullName } from "../../domain/links.ts";
import { recordEvent } from "../../infra/db/events.ts";
import { saveAddress } from "../../infra/db/repository-address.ts";
import { Remote, RemoteError } from "../../infra/git/remote.ts";
import { secretPlaces } from "../../infra/secrets/secrets.ts";
import { authorizeInstance, authorizeRepository, type Caller, notFound, type RepositoryRef } from "../access.ts";
import { parse, requiredText, type WithBody } from "../input.ts";
import { showRepository } from "../views/repositories.ts";

function isRemoteAddress(address: string): boolean {
  if (/\p{Cc}/u.test(address)) return false;
  if (address.startsWith("/")) return true;
  if (!address.includes("://")) return /^(\w[\w.-]*@)?\w[\w.-]*:[^:@]+$/.test(address);
  if (!/^(https?|ssh|git|file):\/\//.test(address) || !URL.canParse(address)) return false;
  // Only over HTTP is a password kept out of messages and command lines.
  return address.startsWith("http") || new URL(address).password === "";
}

export const addressInput = z.strictObject({
  url: requiredText(2000).refine(
    isRemoteAddress,
    "must be an absolute path, or an http, https, ssh, git or file address (with a password only over http or https)",
  ),
});

/** Checks that a plain git repository can be read there, and gives the address as it is stored. */
export async function checkedAddress({ secrets }: Services, repositoryId: string, url: string) {
  const remote = new Remote(url);
  await remote.branches().catch((error) => {
    throw error instanceof RemoteError ? invalid("url", `Assay cannot read that repository. ${error.message}`) : error;
  });
  return {
    url: remote.url,
    sealedUrl: remote.url === url ? null : secrets.seal(url, secretPlaces.repositoryUrl(repositoryId)),
  };
}

/** It takes an instance admin, as adding does: an address can name any folder or host that the server can read. */
export async function changeAddress(services: Services, caller: Caller, input: RepositoryRef & WithBody) {
  const { repository: before, permission } = await authorizeRepository(services, caller, input, "read");
  authorizeInstance(services, caller, "changeAddress");
  const { url } = parse(addressInput, input.body);
  if (before.forge !== "git")
    throw invalid("url", "`url` can be changed only for plain git. On a forge, Assay follows a renaming by itself.");
  const address = await checkedAddress(services, before.id, url);
  const repository = await services.db.transaction(async (tx) => {
    const after = await saveAddress(tx, before.id, address);
    if (!after) throw notFound("repository");
    const [was, is] = [before, after].map(({ url, sealedUrl }) => ({ url, has_credentials: sealedUrl !== null }));
    if (before.url !== after.url || before.sealedUrl !== after.sealedUrl)
      await recordEvent(tx, {
        actor: caller.user.login,
        action: "repository.changed",
        target: fullName(after),
        before: was,
        after: is,
      });
    return after;
  });
  await syncRepository(services, repository).catch((err) =>
    services.log.warn({ err }, "The new address was not read; the sweep will read it"),
  );
  return showRepository({ repository, permission });
}
