import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { findExecutables, listIfPresent } from "../../system/files.ts";
import type { Installer, InstallJob } from "./installer.ts";

/** Fetches a package and whatever it needs that the system lacks, with package lists of our own. */
async function download(name: string, work: string, { run }: InstallJob): Promise<string[]> {
  await mkdir(join(work, "lists/partial"), { recursive: true });
  const settings = [`Dir::State::Lists=${work}/lists`, `Dir::Cache=${work}`, "Debug::NoLocking=1"];
  const apt = (...args: string[]) =>
    run("apt-get", [...settings.flatMap((setting) => ["-o", setting]), ...args], { cwd: work });
  await apt("update");
  const plan = await apt("install", "--simulate", "--reinstall", "--no-install-recommends", name);
  await apt("download", ...(plan.match(/(?<=^Inst )\S+/gm) ?? [name]));
  return listIfPresent(work)
    .filter((file) => file.endsWith(".deb"))
    .map((file) => join(work, file));
}

const quoted = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

/** Writes launchers that point the programs at the libraries unpacked beside them. */
async function writeLaunchers(programs: string[], root: string, bin: string): Promise<void> {
  const below = (folder: string) => listIfPresent(join(root, folder)).map((name) => join(root, folder, name));
  const libraries = [...below("usr/lib"), ...below("lib")].filter((folder) => folder.includes("-linux-"));
  const setting = libraries.length > 0 ? `LD_LIBRARY_PATH=${quoted(libraries.join(":"))} ` : "";
  const folders = [join(root, "usr/bin"), ...below("usr/lib/postgresql").map((version) => join(version, "bin"))];
  await mkdir(bin);
  for (const name of programs) {
    const [path] = findExecutables(name, folders);
    if (!path) throw new Error(`the package has no ${name}`);
    await writeFile(join(bin, name), `#!/bin/sh\n${setting}exec ${quoted(path)} "$@"\n`, { mode: 0o755 });
  }
}

/** Unpacks Debian packages into the cache. It needs no privilege, and no package script runs. */
export function debInstallers(name: string, programs: string[]): Installer[] {
  if (findExecutables("apt-get").length === 0) return [];
  const installer: Installer = {
    source: "by unpacking apt's packages",
    async install(job) {
      const work = join(job.folder, "apt");
      const root = join(job.folder, "root");
      const bin = join(job.folder, "bin");
      for (const file of await download(name, work, job)) await job.run("dpkg", ["-x", file, root]);
      await rm(work, { recursive: true });
      await writeLaunchers(programs, root, bin);
      return bin;
    },
  };
  return [installer];
}
