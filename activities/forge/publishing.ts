import type { Db } from "../../infra/db/database.ts";
import type { Pull } from "../../infra/db/schema/pulls.ts";
import type { Hosting } from "../../infra/hosted/connections.ts";

/** What each step of publishing a pull request works with. */
export interface Publishing extends Hosting {
  db: Db;
  pull: Pull;
  publicUrl: string;
}
