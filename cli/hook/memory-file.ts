import { hash } from "node:crypto";
import { mkdirSync, statSync } from "node:fs";
import type { LocalRepository } from "../../infra/git/local-repository.ts";
import { readIfPresent, replaceFile } from "../../infra/system/files.ts";
import { hookFile } from "./files.ts";
import { EMPTY_MEMORY, type HookMemory } from "./memory.ts";

/** Raise it when `HookMemory` changes its shape. */
const FORMAT = 1;

/** A checksum, and on the next line the JSON. The inode ties it to this clone: it survives a move, but not a copy. */
function sealed(source: LocalRepository, json: string): string {
  return `${hash("sha256", `${FORMAT} ${statSync(source.commonFolder, { bigint: true }).ino} ${json}`)}\n${json}`;
}

/** A file that is damaged, or is another clone's, counts as empty. */
export function readMemory(source: LocalRepository, onDamage?: () => void): HookMemory {
  const text = readIfPresent(hookFile(source, "memory"));
  if (text === null) return EMPTY_MEMORY;
  const json = text.slice(text.indexOf("\n") + 1);
  if (text === sealed(source, json)) return JSON.parse(json);
  onDamage?.();
  return EMPTY_MEMORY;
}

export function writeMemory(source: LocalRepository, memory: HookMemory): void {
  mkdirSync(hookFile(source), { recursive: true });
  replaceFile(hookFile(source, "memory"), sealed(source, JSON.stringify(memory)));
}
