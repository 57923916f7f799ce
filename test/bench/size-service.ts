import assert from "node:assert/strict";
import { randomBytes, randomInt } from "node:crypto";
import { readdirSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { eq } from "drizzle-orm";
import { daysAgo } from "../../infra/config/config.ts";
import { commitsInUse } from "../../infra/db/commits-in-use.ts";
import { openDatabase } from "../../infra/db/database.ts";
import { repositories } from "../../infra/db/schema/repositories.ts";
import { listKept } from "../../infra/git/kept-refs.ts";
import { mirrorOf } from "../../infra/git/mirror.ts";
import { keepOnly, tidyMirrors } from "../../infra/git/tidy-mirrors.ts";
import { type Benchmark, interleaved, shared, timed } from "./benchmark.ts";
import { stoppingAfter } from "./program.ts";
import { type Limit, limitRow, MAX_HELD_MS, ratioRow } from "./size.ts";
import { startWatchedService, type WatchedService } from "./watched-service.ts";

const PUSH_BYTES = 100_000;

/** Meets an input of this scale once. `ms` is the time that counts, and any other figure is the case's own. */
type Sample = (service: WatchedService, scale: number) => Promise<Record<string, number>>;

/** A row for the time, and one for each limit. Those take the worst of all samples, the first and cold one too. */
function rows(
  name: string,
  what: string,
  rounds: number,
  sample: Sample,
  limits: Record<string, Limit> = {},
): Benchmark[] {
  const measure = shared((context) =>
    stoppingAfter(async (keep) => {
      const service = await startWatchedService(context, keep);
      const worst: Record<string, number> = {};
      const at = (scale: number) => async () => {
        const figures = await sample(service, scale);
        for (const [key, value] of Object.entries(figures)) worst[key] = Math.max(worst[key] ?? 0, value);
        return figures.ms;
      };
      let time = { measured: 0, baseline: 0 };
      worst.held = await service.heldDuring(async () => {
        time = await interleaved(rounds, at(10), at(1));
      });
      return { time, worst };
    }),
  );
  const held = { what: "the service's event loop's longest wait", unit: "ms", limit: MAX_HELD_MS } as const;
  return [
    ratioRow(name, what, async (context) => (await measure(context)).time),
    ...Object.entries({ held, ...limits }).map(([key, limit]) =>
      limitRow(`${name}_${key}`, limit, async (context) => (await measure(context)).worst[key]),
    ),
  ];
}

const listOf = <T>(length: number, item: (index: number) => T) => Array.from({ length }, (_, index) => item(index));
const pathsIn = (folder: string) => readdirSync(folder, { recursive: true }).map((path) => join(folder, String(path)));

/** The numbers differ each time, so that no sample finds its colours remembered. */
const arrays = (lines: number, items: number) =>
  listOf(lines, () => `[${listOf(items, () => randomInt(10))}]\n`).join("");

const openPull =
  (filesOf: (scale: number) => Record<string, string>): Sample =>
  async (service, scale) => {
    const { name, text } = await service.project(filesOf(scale));
    return { ms: await timed(async () => assert.match(await text(`/acme/${name}/pull/1`), /class="line added"/)) };
  };

const forcePushes: Sample = async (service, scale) => {
  const { git, name, call } = await service.project({ "data.bin": "first" });
  let ms = 0;
  for (let push = 0; push < 20 * scale; push++) {
    git.git("reset", "--quiet", "--hard", "main");
    git.commit({ "data.bin": randomBytes(PUSH_BYTES) });
    ms += await timed(() => call("post", "/sync"));
  }
  git.git("switch", "--quiet", "main");
  git.git("branch", "-D", "feature");
  await call("post", "/sync");

  // What the service does within a few minutes, done at once.
  const { db, close } = await openDatabase(service.databaseUrl);
  const [{ id }] = await db.select().from(repositories).where(eq(repositories.name, name));
  const inUse = await commitsInUse(db, id).finally(close);
  const { folder } = mirrorOf(service.home, id);
  for (const path of pathsIn(folder)) utimesSync(path, daysAgo(1), daysAgo(1));
  ms += await timed(() =>
    tidyMirrors(service.home, daysAgo(30), async (mirror) => mirror.folder === folder && keepOnly(mirror, inUse)),
  );
  assert.equal((await listKept(folder)).length, 1);
  const files = pathsIn(folder).map((path) => statSync(path));
  return { ms, bytes: files.reduce((sum, stat) => sum + (stat.isFile() ? stat.size : 0), 0) };
};

const zeros: Sample = async (service, scale) => {
  const { fix } = await service.project({ "a.js": "one\n" }, `head -c ${30 * scale}M /dev/zero > core.dump`);
  return { ms: await timed(async () => assert.match((await fix()).error, /refused.*"core\.dump"/)) };
};

const longPatch: Sample = async (service, scale) => {
  const lines = 150_000 * scale;
  const { name, fix, text, call } = await service.project({ "a.js": "one\n" }, `seq ${lines} > numbers.txt`);
  assert.equal((await fix()).state, "waiting");
  // Starts the highlighter's thread, whose memory is the same for any patch.
  await text(`/acme/${name}/pull/1`);
  let [page, ms] = ["", 0];
  const memory = await service.growthDuring(async () => {
    ms = await timed(async () => {
      page = await text(`/acme/${name}/tasks/1`);
    });
  });
  assert.match(page, /shows only part of the patch/);
  const whole = await text(`/api/v1/repos/acme/${name}/tasks/1/runs/1/patch`);
  assert.ok(whole.endsWith(`+${lines}\n`) && whole === (await call("get", "/tasks/1")).runs[0].patch);
  return { ms, memory, bytes: page.length };
};

const GRAMMARS = ["ts", "tsx", "cpp", "py", "rb", "php", "md", "vue", "swift", "sh"];

export const serviceSizeBenchmarks = [
  ...rows("pushes", "200 force-pushes, and tidying the mirror", 1, forcePushes, {
    bytes: { what: "the mirror afterwards, where each push was 100,000 bytes", unit: "bytes", limit: 2 * PUSH_BYTES },
  }),
  ...rows(
    "highlight",
    "the page of a 96 KB .ts file of arrays",
    5,
    openPull((scale) => ({ "a.ts": arrays(20 * scale, 239) })),
  ),
  ...rows(
    "grammars",
    "the page of ten such files in ten languages, with lines short enough to colour",
    3,
    openPull((scale) => Object.fromEntries(GRAMMARS.map((ending) => [`a.${ending}`, arrays(34 * scale, 140)]))),
  ),
  ...rows(
    "diff",
    "the page of a file of 4 million lines, one of a single 8 MB line, and 5,000 more",
    3,
    openPull((scale) => ({
      "a.js": "a\n".repeat(400_000 * scale),
      "b.js": '"<'.repeat(400_000 * scale),
      ...Object.fromEntries(
        listOf(500 * scale, (index) => [`src/${index}.js`, `${"&".repeat(200)}\n`.repeat(index < 2 ? 200 : 1)]),
      ),
    })),
  ),
  ...rows("zeros", "refusing a fix that leaves 300 MiB of zeros", 3, zeros),
  ...rows("patch", "the page of a waiting patch of 1.5 million lines", 3, longPatch, {
    bytes: { what: "that page", unit: "bytes", limit: 100_000 },
    memory: { what: "what it adds to the API's memory", unit: "MB", limit: 64 },
  }),
];
