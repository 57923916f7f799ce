import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { cp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { pack } from "tar-stream";
import { checkout } from "../../infra/git/checkout.ts";
import { mirrorOf } from "../../infra/git/mirror.ts";
import { Remote } from "../../infra/git/remote.ts";
import { DEFAULT_JAIL_LIMITS } from "../../infra/jail/jail.ts";
import { openJail } from "../../infra/jail/open-jail.ts";
import { type Benchmark, interleaved, median, shared, timed } from "./benchmark.ts";

const PACKAGES = 750;
const FILES_EACH = 40;
const ROUNDS = 3;
const NPM_CI = ["ci", "--no-audit", "--no-fund", "--no-update-notifier"];

async function tarballOf(name: string): Promise<Buffer> {
  const archive = pack();
  archive.entry({ name: "package/package.json" }, JSON.stringify({ name, version: "1.0.0" }));
  for (let file = 1; file < FILES_EACH; file++) {
    const word = createHash("sha1").update(`${name} ${file}`).digest("hex");
    const lines = Array.from({ length: file * 4 }, (_, line) => `exports.value${line} = "${word}";\n`);
    archive.entry({ name: `package/lib/${file % 4}/${file}.js` }, lines.join(""));
  }
  archive.finalize();
  return gzipSync(await buffer(archive));
}

function manifests(tarballs: Map<string, Buffer>, registry: string) {
  const dependencies = Object.fromEntries([...tarballs.keys()].map((name) => [name, "1.0.0"]));
  const locked = [...tarballs].map(([name, bytes]) => {
    const integrity = `sha512-${createHash("sha512").update(bytes).digest("base64")}`;
    return [`node_modules/${name}`, { version: "1.0.0", resolved: `${registry}/${name}`, integrity }];
  });
  const packages = { "": { dependencies }, ...Object.fromEntries(locked) };
  return {
    "package.json": JSON.stringify({ dependencies }),
    "package-lock.json": JSON.stringify({ lockfileVersion: 3, packages }),
  };
}

/** A repository whose packages are all in npm's cache, and a function that installs them from there. */
async function warmProject(repos) {
  const tarballs = new Map<string, Buffer>();
  for (let index = 0; index < PACKAGES; index++) tarballs.set(`made-up-${index}`, await tarballOf(`made-up-${index}`));
  const server = createServer((request, response) => response.end(tarballs.get(request.url.slice(1))));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const registry = `http://127.0.0.1:${server.address().port}`;
  const origin = repos.withChange({ ...manifests(tarballs, registry), "index.js": "1" }, { "index.js": "2" });
  const [cache, cwd] = [repos.folder(), repos.clone(origin).folder];
  const env = { PATH: process.env.PATH, HOME: repos.folder() };
  const install = (...args: string[]) =>
    promisify(execFile)("npm", [...NPM_CI, `--cache=${cache}`, `--registry=${registry}`, ...args], { cwd, env });
  await install().finally(() => server.close());
  async function timeInstall() {
    await rm(join(cwd, "node_modules"), { recursive: true });
    return timed(() => install("--offline"));
  }
  return { origin, cache, timeInstall };
}

const measure = shared(async ({ repos }) => {
  const { origin, cache, timeInstall } = await warmProject(repos);
  const [jail, mirror, layer] = [await openJail(() => {}), mirrorOf(repos.folder(), "shop"), repos.folder()];
  const [base, head] = origin.git("rev-parse", "main", "feature").split("\n");
  await mirror.ensureCommits([head, base], async () => new Remote(origin.folder));
  const environment = { toolchains: ["node"], variables: {}, path: [] };

  /** Gives the milliseconds until the command first printed, and until the jail was gone. */
  async function run(spec) {
    const startedAt = performance.now();
    let ready: number;
    let printed = "";
    const result = await jail.run({
      limits: { ...DEFAULT_JAIL_LIMITS, seconds: 600 },
      onOutput: (_stream, text) => {
        ready ??= performance.now() - startedAt;
        printed += text;
      },
      signal: new AbortController().signal,
      ...spec,
    });
    if (result.code !== 0) throw new Error(`The jail failed: ${JSON.stringify(result)} ${printed}`);
    return { ready, gone: performance.now() - startedAt };
  }

  await run({
    async checkout(folder) {
      await checkout(mirror, folder, base, {});
      // No layer keeps what is in .git.
      await cp(cache, join(folder, ".git/npm-cache"), { recursive: true });
    },
    command: `npm ${NPM_CI.join(" ")} --offline --cache=.git/npm-cache`,
    environment,
    keepLayerIn: layer,
  });
  const lifetimes: number[] = [];
  async function timeJail() {
    const { ready, gone } = await run({
      checkout: (folder) => checkout(mirror, folder, head, { base }),
      command: `cat node_modules/made-up-${PACKAGES - 1}/lib/1/1.js`,
      environment: { ...environment, layer },
    });
    lifetimes.push(gone);
    return ready;
  }
  const first = await timeJail();
  const rounds = await interleaved(ROUNDS, timeJail, timeInstall);
  return { first, whole: median(lifetimes.slice(-ROUNDS)), ...rounds };
});

export const environmentBenchmarks: Benchmark[] = [
  {
    name: "environment_ready",
    what: "until a jail reads one of 30,000 cached files",
    against: "warm npm ci",
    unit: "ms",
    target: "at most 0.1x",
    meetsTarget: ({ measured, baseline }) => measured <= baseline / 10,
    run: measure,
  },
  {
    name: "environment_whole",
    what: "until that jail is gone",
    against: "warm npm ci",
    unit: "ms",
    run: (context) => measure(context).then(({ whole, baseline }) => ({ measured: whole, baseline })),
  },
  {
    name: "environment_first",
    what: "a process's first such jail, which unpacks them",
    against: "warm npm ci",
    unit: "ms",
    run: (context) => measure(context).then(({ first, baseline }) => ({ measured: first, baseline })),
  },
];
