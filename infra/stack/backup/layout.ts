import { z } from "zod";
import { DATABASE_FILE, VERSION_FILE } from "../temporal-version.ts";

// A backup is a gzipped tar: the manifest, then these paths of the home, as plain files and folders.
export const MANIFEST = "assay-backup.json";
export const MASTER_KEY = "master-key";
export const MIRRORS = "mirrors";
export const POSTGRES = "service/postgres";
export const POSTGRES_DATA = `${POSTGRES}/data`;
export const POSTGRES_PASSWORD = `${POSTGRES}/password`;
export const TEMPORAL = "service/temporal";
export const TEMPORAL_DATABASE = `${TEMPORAL}/${DATABASE_FILE}`;
export const TEMPORAL_FILES = [TEMPORAL_DATABASE, `${TEMPORAL_DATABASE}-wal`, `${TEMPORAL}/${VERSION_FILE}`];
/** The second is there only after an interrupted rotation. */
export const KEY_FILES = [MASTER_KEY, `${MASTER_KEY}.next`];

/** How much is read, compressed or written at a time. */
export const CHUNK_BYTES = 1024 * 1024;

const PARTS = [...KEY_FILES, MIRRORS, POSTGRES_DATA, POSTGRES_PASSWORD, ...TEMPORAL_FILES];

/** Whether a path, relative to the home, is one that a backup holds. */
export function isBackedUp(path: string): boolean {
  return !path.split("/").includes("..") && PARTS.some((part) => `${path}/`.startsWith(`${part}/`));
}

export const manifestSchema = z.object({ assay: z.string().regex(/^\d+\.\d+\.\d+[\w.-]*$/), madeAt: z.iso.datetime() });
export type Manifest = z.infer<typeof manifestSchema>;
