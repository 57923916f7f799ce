import { dirname } from "node:path";
import { CONFIG_FILES, type ParsedConfig, parseConfig } from "../../domain/config/parse.ts";
import { DEFAULT_CONFIG } from "../../domain/config/schema.ts";
import { decodeProse } from "../../domain/diff/text.ts";
import { UserError } from "../../domain/errors.ts";
import { shorten } from "../../domain/markdown/characters.ts";
import {
  CONTEXT_NAMES,
  type Guidance,
  MOST_RULES_BYTES,
  pathsAbove,
  RULES_NAMES,
  type RulesFile,
} from "../../domain/review/rules.ts";
import { listFiles } from "./list-files.ts";
import type { Mirror } from "./mirror.ts";

const MOST_CONTEXT_CHARACTERS = 40_000;
const MOST_BYTES = 1_000_000;
const MOST_HEADER_BYTES = 100;

/** Undefined when there is no such file. */
type Reader = (path: string) => Promise<{ text: string } | { problem: string } | undefined>;

/** All that the base commit says about reviewing the changed files. A link is followed only within that commit's tree. */
export async function readGuidance(mirror: Mirror, base: string, changedPaths: string[]): Promise<Guidance> {
  const [rulesPaths, contextPaths] = [pathsAbove(changedPaths, RULES_NAMES), pathsAbove(changedPaths, CONTEXT_NAMES)];
  const present = await listFiles(mirror, base, [...rulesPaths, ...contextPaths, ...CONFIG_FILES].flatMap(waysTo));
  const read: Reader = async (path) => {
    const mayExist = waysTo(path).some((way) => present.has(way));
    const name = `${base}:${path}`;
    const blob = mayExist && (await mirror.remembered(["blob", name], () => findBlob(mirror, name)));
    if (!blob) return undefined;
    if (blob.length > MOST_BYTES) return { problem: `${path} on the base branch is over 1 MB. Shorten it.` };
    const text = decodeProse(blob);
    return text === null
      ? { problem: `${path} on the base branch is not text. Save it as UTF-8.` }
      : { text: text.replace(/\r\n?/g, "\n") };
  };
  const [rules, context, { config, problem }] = await Promise.all([
    readRules(read, rulesPaths),
    readContext(read, contextPaths),
    readConfig(read),
  ]);
  return { rules, context, config, configProblem: problem };
}

/** A `.cursor` that is listed is a link, which may lead to a folder. */
function waysTo(path: string): string[] {
  return path.endsWith("/BUGBOT.md") ? [path, dirname(path)] : [path];
}

async function readRules(read: Reader, paths: string[]): Promise<RulesFile[]> {
  const rules: RulesFile[] = [];
  let room = MOST_RULES_BYTES;
  for (const path of paths) {
    const file = await read(path);
    if (!file) continue;
    if ("problem" in file) throw new UserError(file.problem);
    room -= Buffer.byteLength(file.text);
    if (room < 0) {
      const most = MOST_RULES_BYTES.toLocaleString("en-US");
      throw new UserError(
        `With ${path}, the rules for this change pass ${most} bytes. Shorten them on the base branch.`,
      );
    }
    rules.push({ path, text: file.text.trim() });
  }
  return rules;
}

/** Background only, so unlike rules it may be cut short. One file is often a link to the other. */
async function readContext(read: Reader, paths: string[]): Promise<RulesFile[]> {
  const context: RulesFile[] = [];
  const seen = new Set([""]);
  let room = MOST_CONTEXT_CHARACTERS;
  for (const path of paths) {
    const file = room > 0 ? await read(path) : undefined;
    const text = file && "text" in file ? file.text.trim() : "";
    if (seen.has(text)) continue;
    seen.add(text);
    context.push({ path, text: shorten(text, room) });
    room -= text.length;
  }
  return context;
}

async function readConfig(read: Reader): Promise<ParsedConfig> {
  for (const path of CONFIG_FILES) {
    const file = await read(path);
    if (file) return "text" in file ? parseConfig(path, file.text) : { config: DEFAULT_CONFIG, problem: file.problem };
  }
  return { config: DEFAULT_CONFIG, problem: null };
}

/** A blob that is too large is read only far enough to show that. */
async function findBlob(mirror: Mirror, name: string): Promise<Buffer | null> {
  // The batch protocol is by line, so a folder with a line break in its name is looked up directly.
  const line = name.includes("\n") ? await mirror.git(["rev-parse", name]) : name;
  let output = Buffer.alloc(0);
  for await (const chunk of mirror.stream(["cat-file", "--batch", "--follow-symlinks"], { input: `${line}\n` })) {
    output = Buffer.concat([output, chunk]);
    if (output.length > MOST_BYTES + MOST_HEADER_BYTES) break;
  }
  const [header, size] = /^\w+ blob (\d+)\n/.exec(output.toString("latin1", 0, MOST_HEADER_BYTES)) ?? [];
  return header ? output.subarray(header.length, header.length + Number(size)) : null;
}
