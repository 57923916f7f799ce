import { renameSync } from "node:fs";
import { UserError } from "../domain/errors.ts";
import { pluralize } from "../domain/wording.ts";
import { variable } from "../infra/config/read-config.ts";
import type { Db } from "../infra/db/database.ts";
import { connectDatabase } from "../infra/db/database.ts";
import { verifyMasterKey } from "../infra/db/installation.ts";
import { listOtherProcesses, resealSecrets } from "../infra/db/reseal.ts";
import { decodeKey, ensureKeyFile, ensureMasterKey, HOW_TO_MAKE, type MasterKey } from "../infra/secrets/master-key.ts";
import { Secrets } from "../infra/secrets/secrets.ts";
import { startServiceStack } from "../infra/stack/service-stack.ts";
import { assayHome } from "../infra/system/home.ts";
import { interruption } from "./interruption.ts";
import { Progress } from "./progress.ts";

/** Safe to run again after a crash: the next key is stored before it is used, and takes the old one's place last. */
export async function rotateKey(): Promise<void> {
  const { env } = process;
  const home = assayHome(env);
  const current = ensureMasterKey(env, home);
  const given = variable(env, "ASSAY_NEW_MASTER_KEY");
  const isInFile = !variable(env, "ASSAY_MASTER_KEY");
  if (isInFile === Boolean(given)) {
    throw new UserError(
      given
        ? "This home keeps its master key in a file, and makes the next one itself. Unset ASSAY_NEW_MASTER_KEY."
        : `Set ASSAY_NEW_MASTER_KEY to the next key. ${HOW_TO_MAKE}`,
    );
  }
  const outside = variable(env, "DATABASE_URL");
  // This fails while `assay serve` holds the home, as it should: that process knows only the old key.
  const stack = await startServiceStack(
    home,
    { postgres: !outside, temporal: false },
    new Progress().line,
    interruption(),
  );
  try {
    const next = given ? decodeKey(given, "ASSAY_NEW_MASTER_KEY") : ensureKeyFile(`${current.source}.next`);
    if (next.bytes.equals(current.bytes)) throw new UserError(`${next.source} holds the present key. ${HOW_TO_MAKE}`);
    const { db, close } = await connectDatabase(outside ?? stack.databaseUrl ?? "");
    const done = await rotate(db, current, next).finally(close);
    if (isInFile) renameSync(next.source, current.source);
    const advice = isInFile ? `Back up ${current.source} again.` : "Set ASSAY_MASTER_KEY to it, and start Assay.";
    process.stdout.write(`${done} ${advice}\n`);
  } finally {
    await stack.stop();
  }
}

async function rotate(db: Db, current: MasterKey, next: MasterKey): Promise<string> {
  // One that ran on would open no secret, and would save new ones under the old key.
  const running = await listOtherProcesses(db);
  if (running.length > 0) throw new UserError(`Assay is using this database. Stop it first: ${running.join(", ")}.`);
  try {
    const count = await resealSecrets(db, await verifyMasterKey(db, current), new Secrets(next.bytes));
    return `Sealed ${pluralize(count, "secret")} under the new key.`;
  } catch (error) {
    await verifyMasterKey(db, next).catch(() => Promise.reject(error));
    return "The secrets are already sealed under the new key.";
  }
}
