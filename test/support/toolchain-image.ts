import { execFile } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { promisify } from "node:util";
import { TOOLCHAINS } from "../../domain/environment/types.ts";
import { archiveOfTexts } from "../../infra/jail/docker/archive.ts";
import { HostToolchains } from "../../infra/jail/host-toolchains/host-toolchains.ts";
import { isWithin } from "../../infra/system/files.ts";
import { SYSTEM_PATH } from "../../infra/system/processes.ts";

export const TOOLCHAIN_IMAGE = "assay-test-toolchains:local";

const LINKS = "/opt/toolchains/bin";
const MACHINE = { x64: "x86_64", arm64: "aarch64" }[process.arch];
/** The shell's programs, git and the C compiler. */
const SYSTEM_FILES = [
  ...["/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache", "/usr/bin", "/usr/include", "/usr/lib64"],
  ...["gcc", "git-core", "locale", "os-release", "python3", "ld-linux-aarch64.so.1", `${MACHINE}-linux-gnu`].map(
    (name) => `/usr/lib/${name}`,
  ),
  ...[
    "/usr/libexec/gcc",
    "/usr/share/git-core",
    "/usr/share/java",
    "/usr/share/maven-repo",
    "/usr/share/python-wheels",
  ],
];

const run = promisify(execFile);

async function linkInto(root, path) {
  const target = join(root, path);
  fs.mkdirSync(dirname(target), { recursive: true });
  await run("cp", ["-alT", path, target]).catch(() => run("cp", ["-aT", "--remove-destination", path, target]));
}

/**
 * Makes an image with this machine's toolchains, which it finds through its `ENV`. Sending them to the engine would
 * take a minute, so the image is imported empty and they are hard-linked into the folder of its one layer.
 */
export async function importToolchainImage(docker) {
  const parts = (await new HostToolchains(process.env).get([...TOOLCHAINS])).flatMap((toolchain) => toolchain.parts);
  const folders = parts.flatMap(({ path = [] }) => path);
  const variables = Object.assign(
    { PATH: [LINKS, ...folders, SYSTEM_PATH].join(":") },
    ...parts.map((p) => p.variables),
  );
  const settings = Object.entries(variables).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  const [repo, tag] = TOOLCHAIN_IMAGE.split(":");
  const files = archiveOfTexts({ "etc/passwd": "reviewer:x:65432:65432::/home/reviewer:/bin/bash\n" });
  const changes = `ENV ${settings.join(" ")}`;
  await once((await docker.importImage(Readable.from(files), { repo, tag, changes })).resume(), "end");

  const { GraphDriver } = await docker.getImage(TOOLCHAIN_IMAGE).inspect();
  if (GraphDriver.Name !== "overlay2")
    throw new Error(`The image needs overlay2, and Docker chose ${GraphDriver.Name}.`);
  const root = GraphDriver.Data.UpperDir;
  const umask = process.umask(0o022);
  fs.chmodSync(join(root, "etc"), 0o755);
  const real = (path) => [join(fs.realpathSync(dirname(path)), path.split("/").at(-1)), fs.realpathSync(path)];
  const wanted = [
    // /lib is a link, and all of /usr/lib is not wanted.
    ...SYSTEM_FILES.filter(fs.existsSync),
    ...parts.flatMap(({ files = [] }) => files.filter(fs.existsSync).flatMap(real)),
  ];
  const paths = [...new Set(wanted)];
  const outermost = paths.filter((path) => !paths.some((other) => other !== path && isWithin(path, other)));
  await Promise.all(outermost.map((path) => linkInto(root, path)));
  fs.mkdirSync(join(root, LINKS), { recursive: true });
  for (const [name, program] of parts.flatMap(({ programs = {} }) => Object.entries(programs))) {
    fs.symlinkSync(program, join(root, LINKS, name));
  }
  // Debian's Maven has a link to its settings, which is not among the files that a jail is shown.
  if (fs.existsSync(join(root, "usr/share/maven"))) fs.symlinkSync("/etc/maven", join(root, "usr/share/maven/conf"));
  process.umask(umask);
}
