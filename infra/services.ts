import type { Client } from "@temporalio/client";
import type { Config } from "./config.ts";
import type { Db } from "./db/database.ts";
import type { Log } from "./log.ts";
import type { Secrets } from "./secrets.ts";

/** What the API and the worker both stand on. */
export interface Services {
  config: Config;
  db: Db;
  log: Log;
  secrets: Secrets;
  temporal: Client;
}
