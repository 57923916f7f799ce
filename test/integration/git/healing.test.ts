import {
  chmodSync,
  copyFileSync,
  existsSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { daysAgo } from "../../../infra/config/config.ts";
import { checkout } from "../../../infra/git/checkout.ts";
import { listKept } from "../../../infra/git/kept-refs.ts";
import { mirrorOf } from "../../../infra/git/mirror.ts";
import { isGone, MirrorError } from "../../../infra/git/mirror-health.ts";
import { readRules } from "../../../infra/git/read-guidance.ts";
import { folderIdentity, passesFsck } from "../../../infra/git/rebuild-mirror.ts";
import { Remote, RemoteError } from "../../../infra/git/remote.ts";
import { keepOnly, tidyMirrors } from "../../../infra/git/tidy-mirrors.ts";
import { repositories, TestRepository } from "../../support/repository.ts";

const repos = repositories();
afterAll(repos.remove);

/** The mirror holds `main`, and `dropped`, which the remote no longer has. */
async function mirrored() {
  const origin = repos.withChange({ "REVIEW.md": "on the remote\n" }, { "own.txt": "only in the mirror\n" });
  const [main, dropped] = ["main", "feature"].map((branch) => origin.git("rev-parse", branch));
  const home = repos.folder();
  const open = async (sha: string) => {
    const mirror = mirrorOf(home, "shop");
    await mirror.ensureCommits([sha], async () => new Remote(origin.folder));
    return mirror;
  };
  await open(main);
  const { folder } = await open(dropped);
  origin.git("switch", "--quiet", "main");
  origin.git("branch", "-D", "feature");
  origin.git("-c", "gc.reflogExpire=now", "-c", "gc.reflogExpireUnreachable=now", "gc", "--quiet", "--prune=now");
  const inMirror = new TestRepository(folder);
  const writable = (path: string) => {
    chmodSync(join(folder, path), 0o644);
    return join(folder, path);
  };
  const loose = (name: string) => writable(`objects/${inMirror.git("rev-parse", name).replace(/^../, "$&/")}`);
  const packed = (ending: string) => {
    inMirror.git("gc", "--quiet");
    return writable(`objects/pack/${readdirSync(join(folder, "objects/pack")).find((name) => name.endsWith(ending))}`);
  };
  const shared = () => loose(`${main}:REVIEW.md`);
  return { origin, home, folder, main, dropped, open, inMirror, loose, packed, shared };
}

const cutShort = (file: string, bytes: number) => truncateSync(file, statSync(file).size - bytes);

test.each(
  Object.entries({
    "an empty object": ({ shared }) => truncateSync(shared()),
    "a missing object": ({ shared }) => rmSync(shared()),
    "an empty commit": ({ loose, main }) => truncateSync(loose(main)),
    "a truncated pack": ({ packed }) => cutShort(packed(".pack"), 10),
    "a truncated index": ({ packed }) => cutShort(packed(".idx"), 600),
    "a bad ref": ({ folder, dropped }) => writeFileSync(join(folder, "refs/kept", dropped), "junk"),
    "a bad list of refs": ({ folder, packed }) => packed(".idx") && writeFileSync(join(folder, "packed-refs"), "junk"),
    "no HEAD": ({ folder }) => rmSync(join(folder, "HEAD")),
    "a bad configuration": ({ folder }) => writeFileSync(join(folder, "config"), "[[["),
  }),
)("a mirror with %s heals, and keeps a commit that only it has", async (_, damage) => {
  const shop = await mirrored();
  damage(shop);
  const mirror = await shop.open(shop.dropped);
  expect(await mirror.findMergeBase(shop.dropped, `${shop.dropped}~`)).toBe(shop.main);
  const show = ["show", `${shop.dropped}:REVIEW.md`, `${shop.dropped}:own.txt`];
  expect(await mirror.git(show)).toBe("on the remote\nonly in the mirror");
  expect(await passesFsck(shop.folder)).toBe(true);
  expect(readdirSync(join(shop.home, "mirrors"))).toEqual(["shop.git"]);
});

test("a clone is made again when it meets damage", async () => {
  const { open, main, shared } = await mirrored();
  const mirror = await open(main);
  truncateSync(shared());
  const folder = repos.folder();
  await checkout(mirror, folder, main, {});
  expect(existsSync(join(folder, "REVIEW.md"))).toBe(true);
});

test("a rules file whose object is lost does not pass for one that does not exist", async () => {
  const { open, main, shared } = await mirrored();
  rmSync(shared());
  expect(await readRules(await open(main), main, ["a"])).toMatchObject([{ path: "REVIEW.md" }]);
});

test("a commit that is damaged and gone from the remote is given up, and never passed off as whole", async () => {
  const { open, main, dropped, loose, shared, folder } = await mirrored();
  copyFileSync(shared(), loose(`${dropped}:own.txt`));
  const mirror = await open(dropped);
  expect(isGone(await mirror.heal().catch((error) => error))).toBe(true);
  expect(await listKept(folder)).toEqual([main]);
});

test("while the remote is down a damaged mirror stays as it is, and the error names no folder of ours", async () => {
  const { origin, open, dropped, shared, home } = await mirrored();
  const mirror = await open(dropped);
  truncateSync(shared());
  renameSync(origin.folder, `${origin.folder}.away`);
  const error = await mirror.git(["show", `${dropped}:REVIEW.md`]).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(MirrorError);
  expect(error.isOutage).toBe(true);
  expect(error.message).not.toContain(home);
  await expect(mirror.retryHealing()).rejects.toThrow("is damaged");

  renameSync(`${origin.folder}.away`, origin.folder);
  await mirror.retryHealing();
  expect(await mirror.git(["show", `${dropped}:own.txt`])).toBe("only in the mirror");
});

test("a remote that lists its branches but cannot send them costs no commit", async () => {
  const { origin, open, dropped, shared } = await mirrored();
  const mirror = await open(dropped);
  truncateSync(shared());
  const overloaded = new Remote(origin.folder);
  overloaded.fetchInto = () => Promise.reject(new RemoteError("git fetch failed: HTTP 503", true));
  mirror.setRemote(async () => overloaded);
  const error = await mirror.heal().catch((thrown) => thrown);

  mirror.setRemote(async () => new Remote(origin.folder));
  await mirror.retryHealing();
  expect(await mirror.git(["show", `${dropped}:own.txt`])).toBe("only in the mirror");
  expect(error).toBeInstanceOf(MirrorError);
});

test("a badly written commit is no damage", async () => {
  const { open, main, folder, inMirror } = await mirrored();
  const mirror = await open(main);
  const text = `tree ${inMirror.git("rev-parse", `${main}^{tree}`)}\nauthor nobody\ncommitter nobody\n\nOld\n`;
  await mirror.keep([await mirror.git(["hash-object", "--literally", "-wt", "commit", "--stdin"], { input: text })]);
  inMirror.git("gc", "--quiet");
  const identity = folderIdentity(folder);
  await expect(mirror.git(["cat-file", "-t", "0".repeat(40)])).rejects.toThrow("cat-file");
  expect(folderIdentity(folder)).toBe(identity);
});

test.each(["loose", "packed"])("a mirror lets go of %s refs and their objects, but not of new ones", async (form) => {
  const { origin, open, main, dropped, folder, home, inMirror } = await mirrored();
  if (form === "packed") inMirror.git("gc", "--quiet");
  for (const path of readdirSync(folder, { recursive: true })) utimesSync(join(folder, path), daysAgo(1), daysAgo(1));
  const justFetched = origin.commit({ "new.txt": "new\n" });
  await open(justFetched);
  await tidyMirrors(home, daysAgo(30), (mirror) => keepOnly(mirror, new Set([main])));
  expect((await listKept(folder)).sort()).toEqual([main, justFetched].sort());
  expect(() => inMirror.git("cat-file", "-e", dropped)).toThrow();
  expect(await passesFsck(folder)).toBe(true);
});
