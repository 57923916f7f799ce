import { closeSync, existsSync, openSync, readlinkSync, readSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import type { Toolchain } from "../../../domain/environment/types.ts";
import { findExecutables, findRealPath, isWithin, orElse, readIfPresent } from "../../system/files.ts";
import { librariesOf, runSystemCommand } from "../../system/processes.ts";
import type { Host } from "./host.ts";

/** What a jail needs of a toolchain, or of a part of one. Everything keeps its host path, which scripts and links name. */
export interface Installation {
  /** Files and folders to show. Those that do not exist are passed over. */
  files?: string[];
  /** Folders for `PATH`. */
  path?: string[];
  /** Real paths by name, for programs whose own folder holds other things too. */
  programs?: Record<string, string>;
  variables?: Record<string, string>;
  /** Settings among the files that may hold a credential, each with the text that is shown in its place. */
  masks?: Record<string, string>;
  /** Paths deep among the files that an upgrade changes. */
  watched?: string[];
}

const under = (folder: string, ...names: string[]) => names.map((name) => join(folder, name));

/** The real path that a program printed. */
const pathIn = (text: string | undefined) => (text && isAbsolute(text) ? findRealPath(text) : undefined);

function isBinary(program: string): boolean {
  const start = Buffer.alloc(4);
  const file = openSync(program, "r");
  readSync(file, start);
  closeSync(file);
  return start.toString("latin1") === "\x7fELF";
}

/** The npm package of a package manager that this program belongs to. */
function findPackage(program: string): string | undefined {
  return [dirname(program), dirname(dirname(program))].find((folder) => {
    const name = orElse(() => JSON.parse(readIfPresent(join(folder, "package.json")) ?? "").name, "");
    return ["npm", "pnpm", "@pnpm/exe", "yarn", "@yarnpkg/cli-dist", "corepack"].includes(name);
  });
}

/** The program that one of pnpm's wrapper scripts starts. */
function findWrapped(script: string): string | undefined {
  const target = /"\$basedir\/([^"]+)" +"\$@"/.exec(readIfPresent(script) ?? "")?.[1];
  return target && findRealPath(resolve(dirname(script), target));
}

/** A package manager: an npm package or one binary. A version manager's shim is neither, and its program is in `bin`. */
function findPackageManager(host: Host, name: string, bin?: string): Installation {
  for (const found of [...host.find(name), ...findExecutables(name, bin ? [bin] : [])]) {
    if (!orElse(() => isBinary(found) || true, false)) continue;
    const program = isBinary(found) ? found : (findWrapped(found) ?? found);
    const folder = findPackage(program);
    const programs = { [name]: program };
    if (folder) return { files: [folder], programs, masks: { [join(folder, "npmrc")]: "" } };
    if (basename(program) === name && isBinary(program)) return { files: [program], programs };
  }
  return {};
}

async function findNode(host: Host): Promise<Installation[]> {
  const node = pathIn((await host.ask("node", ["-p", "process.execPath"]))?.stdout) ?? process.execPath;
  const headers = join(dirname(node), "../include/node");
  return [
    { files: [node, headers, ...(await librariesOf(node))], programs: { node } },
    ...["npm", "npx", "corepack", "pnpm", "yarn"].map((name) => findPackageManager(host, name, dirname(node))),
  ];
}

/** In a virtual environment, these are of the Python that it was made from. */
const PYTHON_PATHS = `import sys, sysconfig
print(sys.base_prefix, getattr(sys, "_base_executable", sys.executable), sysconfig.get_path("stdlib"), sep="\\n")`;

async function findPython(host: Host): Promise<Installation[]> {
  const answer = await host.ask("python3", ["-I", "-S", "-c", PYTHON_PATHS]);
  const [prefix, python, library] = (answer?.stdout ?? "").split("\n").map(pathIn);
  if (!prefix || !python || !library) return [];
  return [
    {
      // The prefix itself holds pip.conf, and conda's .condarc and other environments.
      files: [...under(prefix, "bin", "lib", "lib64", "include"), python, ...(await librariesOf(python))],
      path: [dirname(python)],
      watched: [join(library, "site-packages")],
    },
    ...["uv", "uvx"].map((name) => findPackageManager(host, name, dirname(python))),
  ];
}

const GO_DEFAULTS = "GOPROXY=https://proxy.golang.org,direct\nGOSUMDB=sum.golang.org\n";

async function findGo(host: Host): Promise<Installation[]> {
  const root = pathIn((await host.ask("go", ["env", "GOROOT"]))?.stdout);
  if (!root) return [];
  const masks = { [join(root, "go.env")]: GO_DEFAULTS };
  return [{ files: [root], path: under(root, "bin"), masks, watched: under(root, "bin/go") }];
}

/** rustup stays out, so no file of a repository can ask for another toolchain. */
async function findRust(host: Host): Promise<Installation[]> {
  const root = pathIn((await host.ask("rustc", ["--print", "sysroot"]))?.stdout);
  if (!root) return [];
  const watched = under(root, "bin/rustc", "bin/cargo", "lib/rustlib");
  return [{ files: under(root, "bin", "lib", "libexec"), path: under(root, "bin"), watched }];
}

/** Where the links in a folder lead out of it, as a distribution's do to /etc. */
async function linkTargets(folder: string): Promise<string[]> {
  const { stdout } = await runSystemCommand("find", [folder, "-type", "l", "-print0"]);
  const links = stdout.split("\0").filter((link) => link !== "");
  return links.map((link) => resolve(dirname(link), readlinkSync(link))).filter((path) => !isWithin(path, folder));
}

const JAVA_SECRETS = ["conf", "lib", "jre/lib"].flatMap((folder) =>
  under(folder, "management/jmxremote.password", "net.properties"),
);

async function findJdk(host: Host): Promise<Installation> {
  // As Maven does, this prefers JAVA_HOME.
  const chosen = join(host.env.JAVA_HOME ?? "", "bin/java");
  const java = host.env.JAVA_HOME && isAbsolute(chosen) && existsSync(chosen) ? chosen : "java";
  const answer = await host.ask(java, ["-XshowSettings:properties", "-version"]);
  // Java 8 names the runtime inside its JDK.
  const home = pathIn(/^\s*java\.home = (.+?)(\/jre)?$/m.exec(answer?.stderr ?? "")?.[1]);
  if (!home) return {};
  return {
    files: [home, ...(await linkTargets(home)), ...(await librariesOf(join(home, "bin/java")))],
    path: under(home, "bin"),
    variables: { JAVA_HOME: home },
    masks: Object.fromEntries(under(home, ...JAVA_SECRETS).map((path) => [path, ""])),
    watched: under(home, "release", "lib/modules"),
  };
}

async function findMavenHome(host: Host): Promise<string | undefined> {
  const [program] = host.find("mvn");
  if (!program) return undefined;
  // Asking takes a second, and only a shim needs it.
  if (existsSync(join(program, "../m2.conf"))) return dirname(dirname(program));
  return pathIn(/^Maven home: (.+)$/m.exec((await host.ask("mvn", ["--batch-mode", "--version"]))?.stdout ?? "")?.[1]);
}

async function findMaven(host: Host): Promise<Installation> {
  const home = await findMavenHome(host);
  if (!home) return {};
  const folders = under(home, "bin", "boot", "lib");
  const linked = await Promise.all(folders.map(linkTargets));
  return {
    // Of `conf`, which may be a link to /etc/maven, only the logging is shown.
    files: [...folders, ...linked.flat(), join(home, "conf/logging")],
    path: under(home, "bin"),
    masks: { [join(home, "conf/settings.xml")]: "<settings/>\n" },
  };
}

/** Each asks the programs on the host's `PATH` where they are installed, which sees through any version manager. */
export const FINDERS: Record<Toolchain, (host: Host) => Promise<Installation[]>> = {
  node: findNode,
  python: findPython,
  go: findGo,
  rust: findRust,
  java: (host) => Promise.all([findJdk(host), findMaven(host)]),
};
