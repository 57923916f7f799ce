import type { ForgeContext } from "../../app/connections.ts";
import type { Db } from "../../infra/db/database.ts";
import type { Pull } from "../../infra/db/schema/pulls.ts";

/** What each step of publishing a pull request works with. */
export interface Publishing extends ForgeContext {
  db: Db;
  pull: Pull;
  publicUrl: string;
}
