import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { rm } from "node:fs/promises";
import { modelAccess } from "../../cli/local/model-access.ts";
import { checkout } from "../../infra/git/checkout.ts";
import { cloneLayers } from "../../infra/git/clone-layers.ts";
import { mirrorOf } from "../../infra/git/mirror.ts";
import { readSnapshot } from "../../infra/git/read-snapshot.ts";
import { Remote } from "../../infra/git/remote.ts";
import { DEFAULT_JAIL_LIMITS } from "../../infra/jail/jail.ts";
import { openJail } from "../../infra/jail/open-jail.ts";
import type { TestRepository } from "../support/repository.ts";
import { type Benchmark, interleaved } from "./benchmark.ts";

const FILES = 50_000;
const ROUNDS = 5;
const PUSHED_FILES = 10;
const MERGED_FILES = 50;

const pathOf = (file: number) => `packages/${Math.floor(file / 500)}/${Math.floor(file / 20) % 25}/${file}.js`;

function textOf(file: number, version: number): string {
  const word = createHash("sha1").update(`${file} ${version}`).digest("hex").slice(0, 12);
  return Array.from({ length: 40 }, (_, line) => `export const value${line} = "${word}";\n`).join("");
}

/** Rewrites `count` files spread evenly over the tree. There is no work tree, which would take long to write. */
function commit(repository: TestRepository, branch: string, parent: string | null, count: number, version: number) {
  const data = (text: string) => `data ${text.length}\n${text}\n`;
  const files = Array.from({ length: count }, (_, index) => (index * (FILES / count) + version) % FILES);
  const input = [
    `commit refs/heads/${branch}\ncommitter Test <test@example.com> ${1_700_000_000 + version} +0000\n${data("Change")}`,
    parent ? `from ${parent}\n` : "",
    ...files.map((file) => `M 100644 inline ${pathOf(file)}\n${data(textOf(file, version))}`),
  ].join("");
  execFileSync("git", ["fast-import", "--quiet", "--force"], { cwd: repository.folder, input });
  return repository.git("rev-parse", branch);
}

export const laterReview: Benchmark = {
  name: "later_review_vs_clone",
  what: "push to a started jail, 50,000 files",
  against: "git clone",
  unit: "ms",
  target: "at most 0.33x",
  meetsTarget: ({ measured, baseline }) => measured <= baseline / 3,
  async run({ repos }) {
    const origin = repos.create("--bare");
    const mirror = mirrorOf(repos.folder(), "large");
    const jail = await openJail(() => {});
    const { config: runConfig } = await modelAccess({ command: "true", maxTokens: 2_000_000, maxRequests: 200 }, {});
    const setting = { pull: { title: "Change", body: "" }, runConfig, earlier: null, hasOpenFindings: false };
    let version = 0;
    let base = commit(origin, "main", null, FILES, version);

    async function prepare() {
      base = commit(origin, "main", base, MERGED_FILES, ++version);
      const head = commit(origin, "feature", base, PUSHED_FILES, ++version);
      const start = performance.now();
      let startedAt: number | undefined;
      await mirror.ensureCommits([head, base], async () => new Remote(`file://${origin.folder}`));
      const branches = { base: (await readSnapshot(mirror, { base, head }, setting)).mergeBase };
      const result = await jail.run({
        checkout: (folder) => checkout(mirror, folder, head, branches),
        layers: cloneLayers(mirror, head, branches),
        command: `cat ${pathOf(version)}`,
        job: "review",
        prompt: "",
        env: {},
        limits: { ...DEFAULT_JAIL_LIMITS, seconds: 600 },
        onModelConnection: (connection) => connection.destroy(),
        onOutput: () => {
          startedAt ??= performance.now();
        },
        signal: new AbortController().signal,
      });
      if (result.stdout !== textOf(version, version)) throw new Error(`The clone is wrong: ${JSON.stringify(result)}`);
      return startedAt - start;
    }

    async function clone() {
      const start = performance.now();
      const { folder } = repos.clone(origin);
      const time = performance.now() - start;
      await rm(folder, { recursive: true });
      return time;
    }

    return interleaved(ROUNDS, prepare, clone);
  },
};
