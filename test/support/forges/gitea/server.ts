import { execFile } from "node:child_process";
import { chownSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { freePort, LOOPBACK, retryOnPortInUse } from "../../../../infra/stack/ports.ts";
import { supervise } from "../../../../infra/stack/supervise.ts";
import { isRoot } from "../../../../infra/system/home.ts";
import { ensureTestProgram } from "../../programs.ts";

export const ADMIN = "owner";
export const PASSWORD = "a-password-for-tests";

const NOBODY = 65534;

export interface GiteaOptions {
  hasActions?: boolean;
  /** By default three, so that every list is paged. */
  pageSize?: number;
}

const settings = (folder: string, port: number, { hasActions = false, pageSize = 3 }: GiteaOptions) => `
WORK_PATH = ${folder}
[server]
HTTP_ADDR = ${LOOPBACK}
HTTP_PORT = ${port}
ROOT_URL = http://${LOOPBACK}:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$2$16
[git.config]
core.hooksPath = ${folder}/hooks
[api]
MAX_RESPONSE_ITEMS = ${pageSize}
[webhook]
ALLOWED_HOST_LIST = loopback
DELIVER_TIMEOUT = 60
[queue]
TYPE = channel
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = ${hasActions}
[packages]
ENABLED = false
[oauth2]
JWT_SIGNING_ALGORITHM = ES256
[i18n]
LANGS = en-US
NAMES = English
[log]
LEVEL = Warn
`;

/** Gitea's own git hooks start its whole program three times a push, even for the pushes that it then ignores. */
function writeHooks(folder: string, path: string, config: string): void {
  mkdirSync(join(folder, "hooks"));
  for (const hook of ["pre-receive", "post-receive"]) {
    const script = `[ "$GITEA_INTERNAL_PUSH" = true ] || GOGC=off exec '${path}' hook --config '${config}' ${hook}`;
    writeFileSync(join(folder, "hooks", hook), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
}

async function findGitea(): Promise<string> {
  const path = await ensureTestProgram("gitea");
  if (path) return path;
  throw new Error("These tests need Gitea. Put micromamba, or `gitea` from https://dl.gitea.com/gitea/, on PATH.");
}

/** A new Gitea on loopback with one account, the site's administrator. It dies with this process. */
export async function startGitea(options: GiteaOptions = {}) {
  const path = await findGitea();
  const folder = mkdtempSync(join(tmpdir(), "assay-gitea-"));
  const config = join(folder, "app.ini");
  writeHooks(folder, path, config);
  // Gitea refuses root.
  const user = isRoot ? { uid: NOBODY, gid: NOBODY } : undefined;
  const env = { HOME: folder, USER: "gitea", GITEA_WORK_DIR: folder, PATH: `${dirname(path)}:${process.env.PATH}` };
  const run = (...args: string[]) => promisify(execFile)(path, [...args, "-c", config], { cwd: folder, env, ...user });
  const remove = () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });

  async function serve() {
    const port = await freePort();
    const url = `http://${LOOPBACK}:${port}`;
    writeFileSync(config, settings(folder, port, options));
    if (user) for (const owned of [folder, config]) chownSync(owned, user.uid, user.gid);
    const server = supervise({
      title: "Gitea",
      path,
      args: ["web", "-c", config],
      cwd: folder,
      env,
      user,
      pidFile: join(folder, "pid"),
      stopSignal: "SIGKILL",
      orphanSignal: "SIGKILL",
    });
    const health = () => fetch(`${url}/api/healthz`).then((response) => response.json());
    await server.ready(async () => (await health().catch(() => null))?.status === "pass");
    return { url, server };
  }

  const { url, server } = await retryOnPortInUse(serve).catch((error) => {
    remove();
    throw error;
  });
  const stop = () => server.stop().then(remove);
  const account = ["--username", ADMIN, "--password", PASSWORD, "--email", `${ADMIN}@example.com`];
  await run("admin", "user", "create", "--admin", "--must-change-password=false", ...account).catch(async (error) => {
    await stop();
    throw error;
  });
  return { url, stop };
}
