import { dirname } from "node:path";
import { type ConfigFile, configDuringRepair } from "../../domain/config/broken-file.ts";
import { CONFIG_FILES } from "../../domain/config/file-names.ts";
import { isExclusion } from "../../domain/config/globs.ts";
import { parseConfig } from "../../domain/config/parse.ts";
import { filterNotes, rootOnlyNotes, unmatchedGlobs } from "../../domain/config/paths.ts";
import { DEFAULT_CONFIG, type RepositoryConfig } from "../../domain/config/schema.ts";
import { UserError } from "../../domain/errors.ts";
import { readBackground } from "../../domain/guidance/background.ts";
import { showControls } from "../../domain/markdown/characters.ts";
import {
  type Guidance,
  MAX_RULES_BYTES,
  misplacedFileAdvice,
  pathsAbove,
  RULES_NAMES,
  type RulesFile,
  TOOL_FOLDERS,
} from "../../domain/review/rules.ts";
import { commitFiles, guidanceText, MAX_GUIDANCE_BYTES, readBlob } from "./commit-files.ts";
import { listFolders, streamRows } from "./list-files.ts";
import type { Mirror } from "./mirror.ts";

const MAX_UNREAD_NOTES = 10;

/** The part of a commit where guidance is looked for. */
interface Tree {
  /** What its folders hold. */
  paths: string[];
  has(path: string): boolean;
  /** Undefined when there is no such file. */
  read(path: string): Promise<{ text: string } | { problem: string } | undefined>;
}

/**
 * All that the base commit says about reviewing the changed files. A link is followed only within that commit's tree.
 * Throws if its configuration cannot be read, unless the change to `head` mends it.
 */
export async function readGuidance(
  mirror: Mirror,
  base: string,
  changedPaths: string[],
  head?: string,
): Promise<Guidance & { guidanceNotes: string[]; unusedGuidance: string[] }> {
  const tree = await openTree(mirror, base, changedPaths);
  const [rules, file] = await Promise.all([rulesIn(tree, changedPaths), configIn(tree)]);
  const { config, notes } = await resolveConfig(mirror, file, changedPaths, head);
  const background = await readBackground(commitFiles(mirror, base), config, changedPaths, tree.has);
  const used = [{ path: file.file ?? "", text: file.text.trim() }, ...rules, ...background.considered];
  const guidanceNotes = [
    ...notes,
    ...rootOnlyNotes(config, changedPaths),
    ...(await unreadNotes(tree, used, file.file)),
    ...background.notes,
  ];
  const configFile = "problem" in file ? null : file.file;
  const unusedGuidance = [...(("unused" in file && file.unused) || []), ...background.unused];
  return { rules, context: background.context, config, configFile, guidanceNotes, unusedGuidance };
}

/** The configuration alone. It throws as `readGuidance` does. */
export async function readRepositoryConfig(mirror: Mirror, base: string, changedPaths: string[], head?: string) {
  return (await resolveConfig(mirror, await readConfigFile(mirror, base), changedPaths, head)).config;
}

export async function readConfigFile(mirror: Mirror, sha: string): Promise<ConfigFile> {
  return configIn(await openTree(mirror, sha, []));
}

async function resolveConfig(mirror: Mirror, file: ConfigFile, changedPaths: string[], head?: string) {
  if (!("problem" in file)) return file;
  return configDuringRepair(file, head ? await readConfigFile(mirror, head) : null, changedPaths);
}

/** Warnings about filters that match nothing or hide files. Files are listed only until every filter has matched. */
export async function readFilterNotes(
  mirror: Mirror,
  shas: string[],
  config: RepositoryConfig,
  skipped: { path: string; reason: string }[],
): Promise<string[]> {
  let dead = config.path_filters.filter((glob) => !isExclusion(glob));
  if (dead.length === 0) return [];
  const excluded = skipped.filter(({ reason }) => reason === "excluded").map(({ path }) => path);
  for (const sha of shas) {
    for await (const paths of streamRows(mirror, ["ls-tree", "-r", "--name-only", "-z", sha], "\0")) {
      dead = unmatchedGlobs(dead, paths);
      if (dead.length === 0) return filterNotes(config, [], excluded);
    }
  }
  return filterNotes(config, dead, excluded);
}

/** The rules files alone. */
export async function readRules(mirror: Mirror, base: string, changedPaths: string[]): Promise<RulesFile[]> {
  return rulesIn(await openTree(mirror, base, changedPaths), changedPaths);
}

async function openTree(mirror: Mirror, sha: string, changedPaths: string[]): Promise<Tree> {
  const paths = await listFolders(mirror, sha, [...pathsAbove(changedPaths, ["", ".cursor/"]), ...TOOL_FOLDERS]);
  const present = new Set(paths);
  // A `.cursor` may be a link to a folder, whose files are not listed.
  const has = (path: string) => present.has(path) || (path.endsWith("/BUGBOT.md") && present.has(dirname(path)));
  async function read(path: string) {
    const blob = has(path) && (await readBlob(mirror, `${sha}:${path}`, present.has(path)));
    if (!blob) return undefined;
    if (blob.length > MAX_GUIDANCE_BYTES) return { problem: `${path} on the base branch is over 1 MB. Shorten it.` };
    const text = guidanceText(blob);
    return text === null ? { problem: `${path} on the base branch is not text. Save it as UTF-8.` } : { text };
  }
  return { paths, has, read };
}

async function rulesIn(tree: Tree, changedPaths: string[]): Promise<RulesFile[]> {
  const rules: RulesFile[] = [];
  let room = MAX_RULES_BYTES;
  for (const path of pathsAbove(changedPaths, RULES_NAMES)) {
    const file = await tree.read(path);
    if (!file) continue;
    if ("problem" in file) throw new UserError(file.problem);
    room -= Buffer.byteLength(file.text);
    if (room < 0) {
      const most = MAX_RULES_BYTES.toLocaleString("en-US");
      throw new UserError(
        `With ${path}, the rules for this change pass ${most} bytes. Shorten them on the base branch.`,
      );
    }
    rules.push({ path, text: file.text.trim() });
  }
  return rules;
}

async function configIn(tree: Tree): Promise<ConfigFile> {
  for (const file of CONFIG_FILES) {
    const content = await tree.read(file);
    if (content)
      return { file, text: "", ...content, ...("text" in content ? parseConfig(file, content.text) : content) };
  }
  return { file: null, text: "", config: DEFAULT_CONFIG, notes: [] };
}

/** Names the files that look meant for reviews and were not read. A copy of one that was, or a link's target, is no loss. */
async function unreadNotes(tree: Tree, used: RulesFile[], configFile: string | null): Promise<string[]> {
  const usedPaths = new Set(used.map(({ path }) => path));
  const usedTexts = new Set(used.map(({ text }) => text));
  const unread = tree.paths.filter((path) => !usedPaths.has(path) && misplacedFileAdvice(path, configFile));
  const notes: string[] = [];
  for (const path of unread.slice(0, MAX_UNREAD_NOTES)) {
    const file = await tree.read(path);
    if (!file) notes.push(`${path} is not read: it is not a file, or a link to one in the repository.`);
    else if ("problem" in file) notes.push(file.problem);
    else if (!usedTexts.has(file.text.trim()))
      notes.push(`${path} is not read: ${misplacedFileAdvice(path, configFile)}.`);
  }
  return notes.map(showControls);
}
