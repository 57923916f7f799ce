import { randomBytes } from "node:crypto";
import { chmodSync, chownSync, closeSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../../domain/errors.ts";
import { readIfPresent } from "../system/files.ts";
import { isLinux, isRoot } from "../system/home.ts";
import { stopLeftoverProcess } from "../system/processes.ts";
import { ensureOwner } from "./ownership.ts";
import { type Command, StartError, type Supervised, supervise } from "./supervise.ts";

export const ROLE = "assay";

/**
 * PostgreSQL refuses root, and initdb needs an account with a name. `bin` is on every distribution and runs
 * nothing, whereas any process of `nobody` could read our server's files and memory.
 */
function findAccount(): Command["user"] {
  if (!isRoot) return undefined;
  if (!isLinux) throw new UserError("PostgreSQL cannot run as root. Run Assay as an ordinary user, without sudo.");
  const accounts = (readIfPresent("/etc/passwd") ?? "").split("\n").map((line) => line.split(":"));
  for (const name of ["bin", "daemon", "postgres"]) {
    const account = accounts.find((fields) => fields[0] === name);
    if (account) return { uid: Number(account[2]), gid: Number(account[3]) };
  }
  throw new UserError("PostgreSQL cannot run as root and has no account to use. Run: useradd --system postgres");
}

/** A cluster's folder: `data`, the `password`, and the record of the process that is using them. */
export class PostgresFolder {
  readonly #path: string;
  readonly #user = findAccount();

  constructor(path: string) {
    this.#path = path;
    mkdirSync(path, { recursive: true, mode: 0o700 });
    if (isRoot) chmodSync(path, 0o711);
  }

  /**
   * How PostgreSQL's programs name the folder. On Linux they get it as an open descriptor, so they need no right to
   * pass through the folders above it, and its real path may be of any length.
   */
  get pathForChild(): string {
    return isLinux ? "/proc/self/fd/3" : this.#path;
  }

  /** The major version that made the data, or undefined if there is none yet. */
  get major(): number | undefined {
    return Number(readIfPresent(join(this.#path, "data/PG_VERSION"))) || undefined;
  }

  get password(): string {
    const file = join(this.#path, "password");
    const password = readIfPresent(file);
    if (!password) throw new UserError(`The database's password is gone. Restore ${file} from a backup.`);
    return password;
  }

  /** Clears what a killed command left. The caller holds the lock. */
  async recover(): Promise<void> {
    await stopLeftoverProcess(join(this.#path, "pid"), "SIGQUIT");
    // The pid in it may belong to another program by now, and PostgreSQL would then refuse to start.
    rmSync(join(this.#path, "data/postmaster.pid"), { force: true });
    // A home from elsewhere belongs to whoever ran it, or restored it.
    if (this.#user) await ensureOwner(join(this.#path, "data"), this.#user);
  }

  discardData(): void {
    // Moved first, so that half-removed data is never taken for a cluster.
    const trash = this.#clearUnfinished();
    if (this.major) renameSync(join(this.#path, "data"), trash);
    this.#clearUnfinished();
  }

  run(path: string, args: string[]): Supervised {
    const fd = openSync(this.#path, "r");
    try {
      return supervise({
        title: "PostgreSQL",
        path,
        args,
        cwd: "/",
        env: { TZ: "UTC" },
        user: this.#user,
        fd,
        pidFile: join(this.#path, "pid"),
        stopSignal: "SIGINT",
        orphanSignal: "SIGQUIT",
      });
    } finally {
      closeSync(fd);
    }
  }

  /** `data` appears only once initdb has finished. */
  async initialise(postgres: string, durable: boolean, signal?: AbortSignal): Promise<void> {
    const unfinished = this.#clearUnfinished();
    const password = randomBytes(24).toString("hex");
    const passwordFile = join(this.#path, "initdb-password");
    mkdirSync(unfinished, { mode: 0o700 });
    for (const file of [join(this.#path, "password"), passwordFile]) {
      writeFileSync(file, password, { mode: 0o600, flush: durable });
    }
    if (this.#user) for (const path of [unfinished, passwordFile]) chownSync(path, this.#user.uid, this.#user.gid);
    try {
      const initdb = this.run(join(dirname(postgres), "initdb"), [
        `--pgdata=${this.pathForChild}/unfinished`,
        `--pwfile=${this.pathForChild}/initdb-password`,
        `--username=${ROLE}`,
        "--auth=scram-sha-256",
        "--encoding=UTF8",
        "--locale=C",
        ...(durable ? [] : ["--no-sync"]),
      ]);
      await initdb.ready(/Success\./, signal);
      const { status, output } = await initdb.exit;
      if (status !== 0) throw new StartError("PostgreSQL", output);
      renameSync(unfinished, join(this.#path, "data"));
    } finally {
      rmSync(passwordFile, { force: true });
    }
  }

  #clearUnfinished(): string {
    const unfinished = join(this.#path, "unfinished");
    rmSync(unfinished, { recursive: true, force: true, maxRetries: 5 });
    return unfinished;
  }
}
