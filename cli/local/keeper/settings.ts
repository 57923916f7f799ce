import { statSync } from "node:fs";
import { getPriority } from "node:os";
import { join, resolve } from "node:path";
import { UserError } from "../../../domain/errors.ts";
import { inodeOf, orElse, packageRoot, readIfPresent } from "../../../infra/system/files.ts";
import { assayHome, isLinux } from "../../../infra/system/home.ts";

export const KEEPER_PROGRAM = join(packageRoot, "dist/keeper.js");
/** In the home. Its lock is held by the one keeper, and its mode keeps other users from the socket. */
export const KEEPER_FOLDER = ["slots", "keeper"];

const DEFAULT_IDLE_SECONDS = 300;
const MAX_IDLE_SECONDS = 86_400;

/** What a process reads only as it starts. Every other variable is the command's, for as long as its review lasts. */
const START_UP_VARIABLES = ["LD_LIBRARY_PATH", "NODE_OPTIONS", "NODE_USE_SYSTEM_CA", "SSL_CERT_DIR"];
/** Those that name a file, which is read then too. */
const START_UP_FILES = ["NODE_EXTRA_CA_CERTS", "OPENSSL_CONF", "SSL_CERT_FILE"];

/** How long a keeper waits for the next review. With 0, the command does the work itself. */
export function readIdleSeconds(env: NodeJS.ProcessEnv): number {
  const text = env.ASSAY_KEEP_WARM_SECONDS?.trim() || String(DEFAULT_IDLE_SECONDS);
  if (!/^\d+$/.test(text) || Number(text) > MAX_IDLE_SECONDS) {
    throw new UserError(
      `ASSAY_KEEP_WARM_SECONDS is ${JSON.stringify(text)}. Set it to a whole number from 0 (off) to ${MAX_IDLE_SECONDS}.`,
    );
  }
  // Only Linux keeps other users out of Temporal, and a keeper has nowhere to write a log.
  return env.CI || env.ASSAY_LOG_LEVEL || !isLinux ? 0 : Number(text);
}

export function keeperEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  // A keeper starts in another folder.
  const paths = [...START_UP_FILES, "ASSAY_CACHE"].map((name) => [name, env[name] && resolve(env[name])]);
  const others = START_UP_VARIABLES.map((name) => [name, env[name]]);
  return { ...Object.fromEntries([...paths, ...others]), ASSAY_HOME: assayHome(env) };
}

/**
 * All that a keeper cannot take over from a command: the build, the start-up variables, and the rights, limits and
 * view of the machine that a process inherits. A keeper serves only commands with its own identity.
 */
export function processIdentity(): string {
  const env = keeperEnvironment(process.env);
  const build = [process.execPath, KEEPER_PROGRAM, join(packageRoot, "dist/workflows.js")];
  const paths = [...build, ...START_UP_FILES.flatMap((name) => env[name] || [])];
  const files = paths.map((path) => [path, orElse(() => statSync(path).ctimeMs, null)]);
  const rights = readIfPresent("/proc/self/status")?.match(/^(Umask|Uid|Gid|Groups|CapEff|NoNewPrivs|Seccomp\w*):.*/gm);
  const namespaces = ["mnt", "net", "pid", "user"].map((name) => inodeOf(`/proc/self/ns/${name}`));
  const limits = [getPriority(), readIfPresent("/proc/self/limits"), readIfPresent("/proc/self/cgroup")];
  return JSON.stringify([files, env, rights, limits, namespaces]);
}
