import type { Repository } from "../../infra/db/schema/repositories.ts";
import { Remote } from "../../infra/git/remote.ts";
import { secretPlaces } from "../../infra/secrets/secrets.ts";
import type { Services } from "../services.ts";

export function gitRemote({ secrets }: Services, { id, url, sealedUrl }: Repository): Remote {
  return new Remote(sealedUrl ? secrets.open(sealedUrl, secretPlaces.repositoryUrl(id)) : url);
}
