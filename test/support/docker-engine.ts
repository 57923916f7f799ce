import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Docker from "dockerode";
import { ensureProgram } from "../../infra/stack/install/ensure-program.ts";
import { findExecutables } from "../../infra/system/files.ts";
import { importToolchainImage } from "./toolchain-image.ts";

export const TEST_IMAGE = "assay-test-jail:local";

/** containerd makes this, whatever its other folders are. */
const PLUGIN_FOLDER = "/opt/containerd";
const PACKAGES = ["docker.io", "containerd", "runc", "tini"];
const IMAGE_PROGRAMS =
  "awk bash cat chmod curl env git grep head id ln ls mkdir mkfifo rm seq setsid sh sleep tar touch uname wc yes";

/** Debian's engine, unpacked into the program cache. No package script runs, so no service is started. */
function ensureDockerd() {
  const unpack = {
    source: "by unpacking apt's packages",
    async install({ folder, run }) {
      fs.mkdirSync(join(folder, "apt/lists/partial"), { recursive: true });
      const apt = ["-o", `Dir::State::Lists=${folder}/apt/lists`, "-o", `Dir::Cache=${folder}/apt`];
      await run("apt-get", [...apt, "update"]);
      await run("apt-get", [...apt, "download", ...PACKAGES], { cwd: join(folder, "apt") });
      await run("/bin/sh", ["-ec", 'for deb in apt/*.deb; do dpkg -x "$deb" .; done; rm -r apt']);
      return join(folder, "usr/sbin");
    },
  };
  const program = {
    title: "Docker",
    key: "docker",
    dropsRoot: false,
    find: async (cached) => findExecutables("dockerd", cached)[0],
    installers: () => [unpack],
    fix: () => "These tests need Debian's apt-get.",
  };
  return ensureProgram(program, (line) => process.stderr.write(`${line}\n`));
}

/** Makes an image of this machine's own programs, since the engine has no network to pull one. */
async function importImage(docker, root) {
  const copy = (source, target = source) => {
    fs.mkdirSync(dirname(join(root, target)), { recursive: true });
    fs.copyFileSync(source, join(root, target));
  };
  const programs = IMAGE_PROGRAMS.split(" ").map((name) => findExecutables(name, ["/usr/bin", "/bin"])[0]);
  for (const [index, name] of IMAGE_PROGRAMS.split(" ").entries()) copy(programs[index], `/bin/${name}`);
  copy(process.execPath, "/bin/node");
  const oxlint = createRequire(import.meta.url).resolve(`@oxlint/binding-linux-${process.arch}-gnu`);
  const linked = execFileSync("ldd", [...programs, process.execPath, oxlint], { encoding: "utf8" });
  for (const library of new Set(linked.match(/\/\S+(?= \(0x)/g))) copy(library);
  fs.mkdirSync(join(root, "etc"));
  fs.writeFileSync(join(root, "etc/passwd"), "reviewer:x:65432:65432::/home/reviewer:/bin/bash\n");
  execFileSync("chmod", ["-R", "a+rX", root]);
  const [repo, tag] = TEST_IMAGE.split(":");
  const tar = spawn("tar", ["-cf", "-", "-C", root, "."], { stdio: ["ignore", "pipe", "inherit"] });
  await once((await docker.importImage(tar.stdout, { repo, tag })).resume(), "end");
}

export async function until(condition, what) {
  const deadline = Date.now() + 60_000;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Waited in vain until ${what()}`);
    await sleep(50);
  }
}

async function removeCgroups(name) {
  const roots = ["/sys/fs/cgroup", ...fs.readdirSync("/sys/fs/cgroup").map((each) => join("/sys/fs/cgroup", each))];
  for (const group of roots.map((root) => join(root, name))) {
    if (fs.existsSync(group)) execFileSync("find", [group, "-depth", "-type", "d", "-delete"]);
  }
}

/**
 * Starts an engine on its own socket and data folder. It has namespaces of its own, so it reaches no network and no
 * other engine's files in /run, and its mounts and containers end with it.
 */
export async function startDockerEngine({ hasToolchains = false } = {}) {
  if (process.getuid() !== 0) throw new Error("These tests start a Docker engine, which needs root.");
  const sbin = dirname(fs.realpathSync(await ensureDockerd()));
  const PATH = `${sbin}:${dirname(sbin)}/bin:/usr/sbin:/usr/bin:/sbin:/bin`;
  const folder = fs.mkdtempSync("/tmp/assay-docker-");
  const socketPath = join(folder, "docker.sock");
  const isOld = /version 20\./.test(execFileSync(join(sbin, "dockerd"), ["--version"], { encoding: "utf8" }));
  const settings = {
    hosts: [`unix://${socketPath}`],
    "data-root": join(folder, "data"),
    "exec-root": join(folder, "exec"),
    pidfile: join(folder, "pid"),
    "exec-opts": ["native.cgroupdriver=cgroupfs"],
    "cgroup-parent": `/${basename(folder)}`,
    runtimes: { second: { path: findExecutables("runc", PATH.split(":"))[0] } },
    bridge: "none",
    iptables: false,
    ...(isOld && { "deprecated-key-path": join(folder, "key.json") }),
  };
  fs.writeFileSync(join(folder, "daemon.json"), JSON.stringify(settings));
  const leftovers = [PLUGIN_FOLDER].filter((path) => !fs.existsSync(path));
  const namespaces = ["--mount", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"];
  const script = 'mount -t tmpfs tmpfs /run && exec tini -- dockerd --config-file "$0"';
  const command = ["unshare", ...namespaces, "sh", "-c", script, join(folder, "daemon.json")];
  const engine = spawn("setpriv", ["--pdeathsig", "KILL", ...command], { env: { PATH }, stdio: "pipe" });
  const closed = once(engine, "close");
  let log = "";
  for (const stream of [engine.stdout, engine.stderr]) {
    stream.on("data", (text) => {
      log = (log + text).slice(-4000);
    });
  }

  async function stop() {
    engine.kill("SIGKILL");
    await closed;
    const cleared = () =>
      removeCgroups(basename(folder)).then(
        () => true,
        () => false,
      );
    await until(cleared, () => "the engine's containers had ended");
    for (const path of [folder, ...leftovers]) fs.rmSync(path, { recursive: true, force: true, maxRetries: 5 });
  }

  const docker = new Docker({ socketPath, host: undefined });
  try {
    const answers = () => docker.ping().catch(() => engine.exitCode !== null && Promise.reject(new Error(log)));
    await until(answers, () => `the engine answered:\n${log}`);
    await (hasToolchains ? importToolchainImage(docker) : importImage(docker, join(folder, "image")));
  } catch (error) {
    await stop();
    throw error;
  }
  return { docker, host: `unix://${socketPath}`, stop };
}
