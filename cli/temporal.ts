import { spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../domain/errors.ts";
import { findRunningServices } from "../infra/stack/service-stack.ts";
import { assayHome, isRoot } from "../infra/system/home.ts";

/** Runs the home's own `temporal` command against its embedded server, and returns the exit code. */
export async function temporal(args: string[]): Promise<number> {
  const home = assayHome();
  const { temporalAddress, temporalProgram } = (await findRunningServices(home)) ?? {};
  if (!temporalAddress || !temporalProgram) {
    throw new UserError(
      `No embedded Temporal of yours is running on ${home}. Start assay serve, and run this as its user with its ASSAY_HOME.`,
    );
  }
  // The user's own settings are for some other server.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("TEMPORAL_"));
  const env = { ...Object.fromEntries(inherited), TEMPORAL_ADDRESS: temporalAddress };
  // The home's user chose the program and can replace it, so it must not get root's rights.
  const { uid, gid } = statSync(join(home, "service"));
  const user = isRoot && uid !== 0 ? { uid, gid, env: { TEMPORAL_ADDRESS: temporalAddress, HOME: home } } : {};
  const child = spawn(temporalProgram, ["--disable-config-file", ...args], { env, stdio: "inherit", ...user });
  const [status] = await once(child, "exit");
  return status ?? 2;
}
