import { closeSync, existsSync, openSync, readlinkSync, readSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import type { Toolchain } from "../../../domain/environment/types.ts";
import { findExecutables, findRealPath, isWithin, listIfPresent, orElse, readIfPresent } from "../../system/files.ts";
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

/** The entries of a folder whose names match. */
const matching = (folder: string, pattern: RegExp) =>
  under(folder, ...listIfPresent(folder).filter((name) => pattern.test(name)));

const GO_DEFAULTS = "GOPROXY=https://proxy.golang.org,direct\nGOSUMDB=sum.golang.org\n";
const JAVA_SECRETS = ["conf", "lib", "jre/lib"].flatMap((folder) =>
  under(folder, "management/jmxremote.password", "net.properties"),
);

/** The masks for a program that is installed in `home`. */
const MASKS = {
  npm: (home: string) => ({ [join(home, "npmrc")]: "" }),
  go: (home: string) => ({ [join(home, "go.env")]: GO_DEFAULTS }),
  jdk: (home: string) => Object.fromEntries(under(home, ...JAVA_SECRETS).map((path) => [path, ""])),
  maven: (home: string) => ({ [join(home, "conf/settings.xml")]: "<settings/>\n" }),
};

/** The masks for what is installed in the usual places among the folders that every jail shows. It runs no program. */
export function findSystemMasks(prefixes = ["/usr", "/usr/local"]): [string, string][] {
  const homes = (pattern: RegExp, ...folders: string[]) =>
    prefixes.flatMap((prefix) => under(prefix, ...folders)).flatMap((folder) => matching(folder, pattern));
  return [
    ...homes(/^npm$/, "lib/node_modules", "share/nodejs").map(MASKS.npm),
    ...homes(/^go(lang)?\b/, "lib").map(MASKS.go),
    ...homes(/^[^.]/, "lib/jvm", "lib64/jvm").map(MASKS.jdk),
    ...homes(/maven/, "share", "share/java", "lib").map(MASKS.maven),
  ].flatMap((masks) => Object.entries(masks).filter(([path]) => existsSync(path)));
}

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
    if (folder) return { files: [folder], programs, masks: MASKS.npm(folder) };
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

/** The libraries that Python's own extension modules load, such as an OpenSSL that was built beside it. */
async function moduleLibraries(python: string, library: string): Promise<string[]> {
  const env = { LD_TRACE_LOADED_OBJECTS: "1", LD_PRELOAD: matching(join(library, "lib-dynload"), /\.so$/).join(":") };
  const { stdout } = await runSystemCommand(python, ["--version"], env);
  return [...stdout.matchAll(/ => (\/.*) \(0x/g)].map(([, path = ""]) => resolve(path));
}

/** Never the prefix itself, which holds pip.conf, and conda's .condarc and other environments. */
async function pythonFiles(prefix: string, python: string, library: string): Promise<string[]> {
  const isOwnPrefix = /python-?\d|pypy|^\d/i.test(basename(prefix)) || existsSync(join(prefix, "conda-meta"));
  if (isOwnPrefix && !isWithin(homedir(), prefix)) return under(prefix, "bin", "lib", "lib64", "include");
  // A prefix such as ~/.local holds the person's other programs too.
  return [
    ...matching(join(prefix, "bin"), /^(python|pip)[\d.t]*(-config)?$/),
    ...under(prefix, "lib", "lib64").flatMap((lib) => [join(lib, basename(library)), ...matching(lib, /^libpython3/)]),
    ...matching(join(prefix, "include"), /^python3/),
    ...(await moduleLibraries(python, library)),
  ];
}

async function findPython(host: Host): Promise<Installation[]> {
  const answer = await host.ask("python3", ["-I", "-S", "-c", PYTHON_PATHS]);
  const [prefix, python, library] = (answer?.stdout ?? "").split("\n").map(pathIn);
  if (!prefix || !python || !library) return [];
  return [
    {
      files: [...(await pythonFiles(prefix, python, library)), python, ...(await librariesOf(python))],
      path: [dirname(python)],
      watched: [join(library, "site-packages")],
    },
    ...["uv", "uvx"].map((name) => findPackageManager(host, name, dirname(python))),
  ];
}

async function findGo(host: Host): Promise<Installation[]> {
  const root = pathIn((await host.ask("go", ["env", "GOROOT"]))?.stdout);
  if (!root) return [];
  return [{ files: [root], path: under(root, "bin"), masks: MASKS.go(root), watched: under(root, "bin/go") }];
}

const RUST_FILES = /^(cargo(-clippy|-fmt)?|clippy-driver|rust(c|doc|fmt|lib)|lib(rustc_driver|std|LLVM)[-.].*)$/;

/** rustup stays out, so no file of a repository can ask for another toolchain. */
async function findRust(host: Host): Promise<Installation[]> {
  const root = pathIn((await host.ask("rustc", ["--print", "sysroot"]))?.stdout);
  if (!root) return [];
  const watched = under(root, "bin/rustc", "bin/cargo", "lib/rustlib");
  // Outside rustup, the prefix may be one such as ~/.local.
  const files = under(root, "bin", "lib", "libexec").flatMap((folder) =>
    basename(dirname(root)) === "toolchains" ? folder : matching(folder, RUST_FILES),
  );
  return [{ files, path: under(root, "bin"), watched }];
}

/** Where the links in a folder lead out of it, as a distribution's do to /etc. */
async function linkTargets(folder: string): Promise<string[]> {
  const { stdout } = await runSystemCommand("find", [folder, "-type", "l", "-print0"]);
  const links = stdout.split("\0").filter((link) => link !== "");
  return links.map((link) => resolve(dirname(link), readlinkSync(link))).filter((path) => !isWithin(path, folder));
}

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
    masks: MASKS.jdk(home),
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
    masks: MASKS.maven(home),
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
