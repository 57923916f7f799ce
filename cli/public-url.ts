import type { Config } from "../infra/config/config.ts";
import { variable } from "../infra/config/read-config.ts";
import type { Db } from "../infra/db/database.ts";
import { findPublicUrl } from "../infra/db/installation.ts";

/** A command that does not listen links to where the API last started, unless its environment says where that is. */
export async function publicUrlOfApi(db: Db, config: Config, env: NodeJS.ProcessEnv): Promise<string> {
  return variable(env, "ASSAY_PUBLIC_URL") ? config.publicUrl : ((await findPublicUrl(db)) ?? config.publicUrl);
}
