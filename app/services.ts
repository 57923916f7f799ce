import type { Client } from "@temporalio/client";
import type { Config } from "../infra/config/config.ts";
import type { Db } from "../infra/db/database.ts";
import type { Secrets } from "../infra/secrets/secrets.ts";
import type { Log } from "../infra/system/log.ts";

/** The configuration and connections that the API and the worker share. */
export interface Services {
  config: Config;
  db: Db;
  log: Log;
  secrets: Secrets;
  temporal: Client;
}
