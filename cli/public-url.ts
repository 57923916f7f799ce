import type { Config } from "../infra/config/config.ts";
import { variable } from "../infra/config/read-config.ts";
import type { Db } from "../infra/db/database.ts";
import { findPublicUrl } from "../infra/db/installation.ts";

/** The address for links from a command that runs no API: ASSAY_PUBLIC_URL, or else the one that the API last had. */
export async function publicUrlOfApi(db: Db, config: Config, env: NodeJS.ProcessEnv): Promise<string> {
  return variable(env, "ASSAY_PUBLIC_URL") ? config.publicUrl : ((await findPublicUrl(db)) ?? config.publicUrl);
}
