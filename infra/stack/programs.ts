import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { findExecutables, isOpenToAll, listIfPresent, pathFolders } from "../system/files.ts";
import { isRoot } from "../system/home.ts";
import { runSystemCommand } from "../system/processes.ts";
import { condaInstallers } from "./install/conda.ts";
import { ensureProgram, findProgram, type Program } from "./install/ensure-program.ts";
import type { OnProgress } from "./install/installer.ts";
import { findPackageManager, installCommand, type PackageNames, systemInstallers } from "./install/system-packages.ts";
import { temporalDownload } from "./install/temporal-download.ts";
import { debInstallers } from "./install/unpack-debs.ts";

const OLDEST_POSTGRES = 14;
/** Homebrew's packages each name a version. */
const HOMEBREW_POSTGRES = 17;
const GENERAL_FIX = "Install it, or micromamba, and put it on PATH.";

function findUnprivileged(name: string, folders: string[]): string[] {
  return findExecutables(name, folders).filter((path) => !isRoot || isOpenToAll(path));
}

function packageFix(names: PackageNames): string {
  const command = installCommand(names);
  return command ? `Run: ${command}` : GENERAL_FIX;
}

const bubblewrap: Program = {
  title: "bubblewrap",
  key: "bubblewrap",
  dropsRoot: true,
  find: async (cached) => findUnprivileged("bwrap", [...pathFolders(), ...cached])[0],
  installers: () => [
    ...condaInstallers("bubblewrap"),
    ...systemInstallers(() => "bubblewrap"),
    ...debInstallers("bubblewrap", ["bwrap"]),
  ],
  fix: () => packageFix(() => "bubblewrap"),
};

/** Which `temporal` commands can open a home's existing data. */
export interface TemporalRequirement {
  title: string;
  /** The command's release to install, if it is known. */
  release: string | undefined;
  accepts(path: string): Promise<boolean>;
}

const temporalFolders = () => [...pathFolders(), join(homedir(), ".temporalio/bin")];

const anyTemporal: Program = {
  title: "Temporal",
  key: "temporal",
  dropsRoot: false,
  find: async (cached) => findExecutables("temporal", [...temporalFolders(), ...cached])[0],
  installers: () => [...condaInstallers("temporalio-cli"), temporalDownload()],
  fix: () => "Run: curl -sSf https://temporal.download/cli.sh | sh",
};

function requiredTemporal({ title, release, accepts }: TemporalRequirement): Program {
  const refused = new Set<string>();
  return {
    title,
    key: `temporal-${release ?? "other"}`,
    dropsRoot: false,
    async find(cached) {
      // The cache comes first, since nothing upgrades the programs in it.
      for (const path of findExecutables("temporal", [...cached, ...temporalFolders()])) {
        if (!refused.has(path) && (await accepts(path))) return path;
        refused.add(path);
      }
      return undefined;
    },
    installers: () => (release ? [...condaInstallers(`temporalio-cli==${release}`), temporalDownload(release)] : []),
    fix: () =>
      "Get that temporal command from https://github.com/temporalio/cli/releases, and put it anywhere on PATH.",
  };
}

/** Distributions keep the server's programs off PATH, in a folder for each version. Newest first. */
function postgresFolders(): string[] {
  const versions = (parent: string, pattern: RegExp) =>
    listIfPresent(parent)
      .filter((name) => pattern.test(name))
      .sort()
      .reverse()
      .map((name) => join(parent, name, "bin"));
  return [
    ...versions("/usr/lib/postgresql", /^\d+$/),
    ...versions("/usr/lib", /^postgresql\d+$/),
    ...versions("/usr", /^pgsql-\d+$/),
    ...["/opt/homebrew/opt", "/usr/local/opt"].flatMap((homebrew) => versions(homebrew, /^postgresql@\d+$/)),
  ];
}

/** The major version of a `postgres` program, or 0 if it does not run. */
async function majorVersion(path: string): Promise<number> {
  const { stdout } = await runSystemCommand(path, ["--version"]);
  return Number(stdout.match(/\(PostgreSQL\) (\d+)/)?.[1] ?? 0);
}

function postgres(major?: number): Program {
  const debianName = major ? `postgresql-${major}` : "postgresql";
  const names: PackageNames = (manager) => {
    if (manager === "apt-get") return debianName;
    if (manager === "brew") return `postgresql@${major ?? HOMEBREW_POSTGRES}`;
    return manager === "dnf" || manager === "zypper" ? `postgresql${major ?? ""}-server` : `postgresql${major ?? ""}`;
  };
  return {
    title: major ? `PostgreSQL ${major}` : "PostgreSQL",
    key: debianName,
    dropsRoot: true,
    async find(cached) {
      for (const path of findUnprivileged("postgres", [...pathFolders(), ...postgresFolders(), ...cached])) {
        if (!existsSync(join(dirname(path), "initdb"))) continue;
        const found = await majorVersion(path);
        if (major ? found === major : found >= OLDEST_POSTGRES) return path;
      }
      return undefined;
    },
    installers: () => [
      ...condaInstallers(major ? `postgresql=${major}` : `postgresql>=${OLDEST_POSTGRES}`),
      // Installing Debian's package would create and start a cluster for the whole system.
      ...(findPackageManager()?.name === "apt-get"
        ? debInstallers(debianName, ["postgres", "initdb"])
        : systemInstallers(names)),
    ],
    // A distribution carries few major versions, so its command might not help.
    fix: () => (major ? GENERAL_FIX : packageFix(names)),
  };
}

/** The path of `bwrap`. As root, it is one that an unprivileged uid can run. */
export function ensureBubblewrap(progress: OnProgress, signal?: AbortSignal): Promise<string> {
  return ensureProgram(bubblewrap, progress, signal);
}

/** As `ensureBubblewrap`, but installs nothing. */
export function findBubblewrap(): Promise<string | undefined> {
  return findProgram(bubblewrap);
}

/** The path of the `temporal` command. */
export function ensureTemporal(
  progress: OnProgress,
  signal?: AbortSignal,
  requirement?: TemporalRequirement,
): Promise<string> {
  return ensureProgram(requirement ? requiredTemporal(requirement) : anyTemporal, progress, signal);
}

/** The path of `postgres`, with `initdb` beside it: of that major version, or of any that is recent enough. */
export function ensurePostgres(progress: OnProgress, signal?: AbortSignal, major?: number): Promise<string> {
  return ensureProgram(postgres(major), progress, signal);
}
