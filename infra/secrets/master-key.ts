import { randomBytes } from "node:crypto";
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../domain/errors.ts";
import { variable } from "../config/read-config.ts";
import { ensurePrivateFolder } from "../system/home.ts";

export interface MasterKey {
  bytes: Buffer;
  /** The variable or file that it came from. */
  source: string;
  /** Set if the home had no key file, and this one was just made. */
  isGenerated?: boolean;
}

export const HOW_TO_MAKE = "Make one with: openssl rand -base64 32";

export function decodeKey(text: string, source: string): MasterKey {
  if (/^[\w+/-]{43}=?$/.test(text)) return { bytes: Buffer.from(text, "base64"), source };
  throw new UserError(`${source} must hold 32 bytes in base64. ${HOW_TO_MAKE}`);
}

/** Linked into place, so that the file is never seen half written and never replaced. */
function generate(file: string): void {
  const draft = `${file}.${process.pid}`;
  writeFileSync(draft, `${randomBytes(32).toString("base64")}\n`, { mode: 0o600, flush: true });
  try {
    linkSync(draft, file);
  } catch (error) {
    if (!existsSync(file)) throw error;
  } finally {
    rmSync(draft);
  }
}

export function ensureMasterKey(env: NodeJS.ProcessEnv, home: string): MasterKey {
  const given = variable(env, "ASSAY_MASTER_KEY");
  if (given) return decodeKey(given, "ASSAY_MASTER_KEY");
  if (variable(env, "DATABASE_URL")) {
    throw new UserError(`ASSAY_MASTER_KEY is required with DATABASE_URL: it encrypts the stored keys. ${HOW_TO_MAKE}`);
  }
  const file = join(ensurePrivateFolder(home), "master-key");
  return { isGenerated: !existsSync(file), ...ensureKeyFile(file) };
}

export function ensureKeyFile(file: string): MasterKey {
  if (!existsSync(file)) generate(file);
  return decodeKey(readFileSync(file, "utf8").trim(), file);
}
