import type { Repository } from "../../db/schema/repositories.ts";
import { Remote } from "../../git/remote.ts";
import { secretPlaces } from "../../secrets.ts";
import type { Services } from "../../services.ts";

export function gitRemote({ secrets }: Services, { id, url, sealedUrl }: Repository): Remote {
  return new Remote(sealedUrl ? secrets.open(sealedUrl, secretPlaces.repositoryUrl(id)) : url);
}
