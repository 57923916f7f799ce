import { spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";

const FOLDERS = [".agents", ".codex"];
/** Deeper than Codex looks. */
const MAX_DEPTH = 12;
const SEARCH_MS = 30_000;

/** The real path of each skill that Codex could find in the clone. It follows links, so this does too. */
export function findSkills(): string[] {
  const search = ["-L", ...FOLDERS, "-maxdepth", String(MAX_DEPTH), "-iname", "SKILL.md", "-type", "f", "-print0"];
  // The status is of no use: a missing folder and a loop of links both count as failures.
  const { stdout, error } = spawnSync("find", search, { timeout: SEARCH_MS, stdio: ["ignore", "pipe", "ignore"] });
  if (error) throw new Error(`the skills in ${FOLDERS.join(" and ")} could not be listed (${error.message})`);
  const paths = stdout.toString().split("\0").filter(Boolean);
  return [...new Set(paths.map((path) => nameable(realpathSync.native(nameable(path)))))];
}

function nameable(path: string): string {
  if (!path.includes("\ufffd")) return path;
  throw new Error(`the skill at ${JSON.stringify(path)} cannot be turned off, since its path is not UTF-8. Rename it`);
}
