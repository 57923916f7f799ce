import { createReadStream, createWriteStream, existsSync, readdirSync, renameSync, rmdirSync, statSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { extract } from "tar-stream";
import { messageOf, UserError } from "../../../domain/errors.ts";
import { assayVersion, listIfPresent } from "../../system/files.ts";
import { ensurePrivateFolder, isRoot } from "../../system/home.ts";
import { tryLock } from "../lock.ts";
import { ensureOwner } from "../ownership.ts";
import {
  CHUNK_BYTES,
  isBackedUp,
  KEY_FILES,
  MANIFEST,
  type Manifest,
  MIRRORS,
  manifestSchema,
  POSTGRES_DATA,
  POSTGRES_PASSWORD,
} from "./layout.ts";

const MAX_MANIFEST_BYTES = 10_000;
const REQUIRED = [POSTGRES_PASSWORD, `${POSTGRES_DATA}/PG_VERSION`, `${POSTGRES_DATA}/global/pg_control`];
/** In the order in which they are moved into place. */
const TOP_LEVEL = [MIRRORS, ...KEY_FILES, "service"];

function checkEmpty(home: string): void {
  const holdsData = (path: string) =>
    statSync(path, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(path).length > 0 : existsSync(path);
  const held = TOP_LEVEL.filter((name) => holdsData(join(home, name)));
  if (held.length === 0) return;
  throw new UserError(
    `${home} already holds data (${held.join(", ")}). Move it away, or set ASSAY_HOME to a new folder.`,
  );
}

function checkVersion(manifest: Manifest): Manifest {
  if (manifest.assay.localeCompare(assayVersion(), "en", { numeric: true }) <= 0) return manifest;
  throw new UserError(`Assay ${manifest.assay} made it, and this is ${assayVersion()}. Upgrade Assay first.`);
}

/** The archive's owners and modes are ignored. Its checksum is at its end, so nothing counts until that is reached. */
async function unpack(file: string, staging: string, signal: AbortSignal): Promise<Manifest> {
  const entries = extract();
  const gunzip = createGunzip({ chunkSize: CHUNK_BYTES });
  const reading = pipeline(createReadStream(file, { highWaterMark: CHUNK_BYTES }), gunzip, entries, { signal });
  reading.catch(() => {});
  let manifest: Manifest | undefined;
  try {
    for await (const entry of entries) {
      const { name, type, size = 0 } = entry.header;
      const path = join(staging, name);
      if (!manifest) {
        if (name !== MANIFEST || size > MAX_MANIFEST_BYTES) break;
        manifest = checkVersion(manifestSchema.parse(JSON.parse(await text(entry))));
      } else if (!isBackedUp(name) || (type !== "file" && type !== "directory")) {
        throw new Error(`it holds the ${type} ${JSON.stringify(name)}`);
      } else {
        await mkdir(type === "file" ? dirname(path) : path, { recursive: true, mode: 0o700 });
        if (type === "file") await pipeline(entry, createWriteStream(path, { flags: "wx", mode: 0o600, flush: true }));
        else entry.resume();
      }
    }
    if (!manifest) throw new Error(`it does not start with ${MANIFEST}`);
    await reading;
    const missing = REQUIRED.find((name) => !existsSync(join(staging, name)));
    if (missing) throw new Error(`it lacks ${missing}`);
    return manifest;
  } catch (error) {
    // A file system error does not mean that the archive is damaged.
    if (error instanceof UserError || (error as NodeJS.ErrnoException).syscall) throw error;
    if (manifest) throw new UserError(`It is damaged (${messageOf(error)}). Use another backup.`);
    throw new UserError("It is not an archive that assay backup made. One that tar made is unpacked with tar.");
  }
}

/** Fills a home that holds no data from a backup: all of it, or nothing. */
export async function restore(home: string, file: string, signal: AbortSignal): Promise<Manifest> {
  if (!existsSync(file) || statSync(file).isDirectory()) throw new UserError("There is no such file.");
  const isNew = !existsSync(home);
  const lock = await tryLock(ensurePrivateFolder(home));
  if (!lock) throw new UserError(`Another restore is filling ${home}. Wait for it to end.`);
  const staging = join(home, "restoring");
  const clearStaging = () => rm(staging, { recursive: true, force: true });
  try {
    checkEmpty(home);
    await clearStaging();
    await mkdir(staging, { mode: 0o700 });
    const manifest = await unpack(file, staging, signal);
    // Root may be filling the folder of the user who will run Assay.
    if (isRoot) await ensureOwner(staging, statSync(home));
    checkEmpty(home);
    for (const name of TOP_LEVEL) {
      if (existsSync(join(staging, name))) renameSync(join(staging, name), join(home, name));
    }
    return manifest;
  } finally {
    await clearStaging();
    if (isNew && listIfPresent(home).length === 0) rmdirSync(home);
    lock.release();
  }
}
