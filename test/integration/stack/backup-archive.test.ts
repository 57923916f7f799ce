import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { expect, test } from "@jest/globals";
import { pack } from "tar-stream";
import { backUp } from "../../../infra/stack/backup/back-up.ts";
import { MANIFEST } from "../../../infra/stack/backup/layout.ts";
import { restore } from "../../../infra/stack/backup/restore.ts";
import { tryLock } from "../../../infra/stack/lock.ts";
import { assayVersion } from "../../../infra/system/files.ts";
import { startAssay } from "../../support/command.ts";
import { temporaryFolder } from "./support.ts";

const { signal } = new AbortController();
const KEPT = {
  "master-key": "key",
  "mirrors/a.git/objects/pack/p.pack": randomBytes(1_200_000).toString("hex"),
  "mirrors/a.git/refs/heads/tmp-branch": "sha",
  "service/postgres/data/PG_VERSION": "15",
  "service/postgres/data/empty": "",
  "service/postgres/data/global/pg_control": "control",
  "service/postgres/password": "password",
  "service/temporal/temporal.db": "workflows",
  "service/temporal/version": "1.31.0 1.7.0",
};
const LEFT_OUT = ["mirrors/tmp-1/x", "mirrors/a.git/tmp-2/index", "service/running.json", "slots/1/x"];

function stoppedHome() {
  const home = temporaryFolder();
  for (const [name, text] of [...Object.entries(KEPT), ...LEFT_OUT.map((name) => [name, ""])]) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), text);
  }
  mkdirSync(join(home, "service/postgres/data/pg_tblspc"));
  return home;
}

function filesIn(home: string) {
  const names = readdirSync(home, { recursive: true }).filter((name) => statSync(join(home, name)).isFile());
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(home, name), "utf8")]));
}

async function backedUp() {
  const [home, file] = [stoppedHome(), join(temporaryFolder(), "a backup")];
  await backUp(home, file, signal);
  return { home, file };
}

async function archiveOf(...headers) {
  const archive = pack();
  for (const { text = "", ...header } of headers) archive.entry(header, text);
  archive.finalize();
  return gzipSync(await buffer(archive));
}
const manifest = (assay = assayVersion()) => ({
  name: MANIFEST,
  text: JSON.stringify({ assay, madeAt: "2026-01-01T00:00:00Z" }),
});

test("a stopped home comes back whole and private, without what was temporary", async () => {
  const { file } = await backedUp();
  const restored = join(temporaryFolder(), "new/home");
  await restore(restored, file, signal);
  expect(filesIn(restored)).toEqual(KEPT);
  expect(readdirSync(join(restored, "service/postgres/data/pg_tblspc"))).toEqual([]);
  const paths = readdirSync(restored, { recursive: true }).map((name) => join(restored, name));
  expect([file, restored, ...paths].filter((path) => statSync(path).mode & 0o077)).toEqual([]);
  expect(execFileSync("tar", ["-tf", file]).toString()).toContain("master-key");
});

test("a backup that fails leaves the one before, and nothing else", async () => {
  const { home, file } = await backedUp();
  const before = readFileSync(file);
  await expect(backUp(temporaryFolder(), file, signal)).rejects.toThrow("holds no database");
  await expect(backUp(home, file, AbortSignal.abort())).rejects.toThrow("aborted");
  const lock = await tryLock(join(home, "service"));
  await expect(backUp(home, file, signal).finally(lock.release)).rejects.toThrow("Try again, or stop it first");
  symlinkSync("loop", join(home, "mirrors/loop"));
  await expect(backUp(home, file, signal)).rejects.toThrow("ELOOP");
  rmSync(join(home, "service/postgres/password"));
  await expect(backUp(home, file, signal)).rejects.toThrow("password");
  expect(readdirSync(dirname(file))).toEqual(["a backup"]);
  expect(readFileSync(file).equals(before)).toBe(true);
});

test.each([
  ["master-key", "among the data"],
  ["mirrors/backup", "among the data"],
  ["service/running.json", "among the data"],
  ["slots/1/backup", "among the data"],
  ["service", "a folder or a device"],
  ["absent/backup", "There is no folder"],
])("a backup is not written to %s", async (name, reason) => {
  const home = stoppedHome();
  await expect(backUp(home, join(home, name), signal)).rejects.toThrow(reason);
  expect(filesIn(home)).toMatchObject(KEPT);
});

test("a restore never touches a home that holds data", async () => {
  const { file } = await backedUp();
  for (const name of ["master-key", "mirrors/b.git", "service/postgres"]) {
    const home = temporaryFolder();
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), "mine");
    await expect(restore(home, file, signal)).rejects.toThrow("already holds data");
    expect(filesIn(home)).toEqual({ [name]: "mine" });
  }
});

test("a damaged or foreign archive is refused whole", async () => {
  const { file } = await backedUp();
  const good = readFileSync(file);
  const flipped = (at: number) => Buffer.from(good).fill(good[at] ^ 1, at, at + 1);
  const folder = temporaryFolder();
  const refusals = [
    [good.subarray(0, good.length >> 1), "damaged"],
    [good.subarray(0, -1), "damaged"],
    [flipped(good.length >> 1), "damaged"],
    [flipped(good.length - 6), "damaged"],
    [await archiveOf(manifest(), { name: "master-key" }), "lacks service/postgres/password"],
    [await archiveOf(manifest(), { name: "mirrors/../../../outside" }), "damaged"],
    [await archiveOf(manifest(), { name: "mirrors/link", type: "symlink", linkname: folder }), "holds the symlink"],
    [await archiveOf(manifest("10.0.0")), "Upgrade Assay"],
    [await archiveOf({ name: "README" }), "not an archive that assay backup made"],
    ["some text", "not an archive that assay backup made"],
    ["", "not an archive that assay backup made"],
  ];
  for (const [bytes, reason] of refusals) {
    writeFileSync(file, bytes);
    await expect(restore(join(folder, "home"), file, signal)).rejects.toThrow(reason);
    expect(readdirSync(folder)).toEqual([]);
  }
});

test("the command says what is in an outside service", async () => {
  const [ASSAY_HOME, file] = [stoppedHome(), join(temporaryFolder(), "backup")];
  const backup = (env) => startAssay(["backup", file], { ASSAY_HOME, ...env }).ended;
  expect(await backup({ DATABASE_URL: "postgres://outside" })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("pg_dump"),
  });
  expect(existsSync(file)).toBe(false);
  expect(await backup({ ASSAY_MASTER_KEY: "key", TEMPORAL_ADDRESS: "outside" })).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/ASSAY_MASTER_KEY is not in the archive.*\n.*outside Temporal is not in the archive/),
  });
});
