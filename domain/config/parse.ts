import { isObject } from "../json.ts";
import { shorten, showControls } from "../markdown/characters.ts";
import { pluralize } from "../wording.ts";
import { readCodeGuidelines, unusedKeysNotes, withCodeRabbitFilters } from "./coderabbit.ts";
import { readEnvironment } from "./environment.ts";
import { bareGlob, globsIn, isExclusion } from "./globs.ts";
import { configSchema, LIMITS, type RepositoryConfig } from "./schema.ts";
import { readAutoReview, readSkip } from "./skip.ts";
import { type ConfigValue, entriesOf, type Remark, ValueReader } from "./values.ts";
import { readYaml } from "./yaml.ts";

/**
 * `notes` warn of each value that was corrected or ignored, and `unused` names CodeRabbit's own keys.
 * A `problem` means that the file cannot be used at all.
 */
export type ParsedConfig = { config: RepositoryConfig; notes: string[]; unused?: string[] } | { problem: string };

const MAX_NOTES = 15;
const MODES = {
  off: /^(off|false|no|none|disabled?)$/i,
  warning: /^(warn(ings?)?|info|advisory)$/i,
  error: /^errors?$/i,
};
const SEVERITIES = { blocking: /^blocking$/i, not_blocking: /^no[tn][-_ ]?blocking$/i };
/** CodeRabbit calls the last two chill and assertive. */
const PROFILES = { quiet: /^quiet$/i, balanced: /^(balanced|chill)$/i, thorough: /^(thorough|assertive)$/i };
const MAY_EXCLUDE = /!|exclu|ignor|skip/i;
const MAY_BLOCK = /\berror\b/i;

export function parseConfig(file: string, text: string): ParsedConfig {
  const yaml = readYaml(text);
  if ("error" in yaml) return { problem: `${file}, line ${yaml.line}: ${shorten(yaml.error, 200)}.` };
  const value = yaml.value ?? {};
  if (!isObject(value)) return { problem: `${file}, line 1: the file must hold keys, such as path_filters.` };
  const sentence = ({ path, text }: Remark) =>
    showControls(`${file}, line ${yaml.lineOf(path)}: ${shorten(path.join("."), 100)} ${text}.`);

  const reader = new ValueReader();
  const isCodeRabbit = file.startsWith(".coderabbit");
  // The key alone turns the environment on.
  const present = yaml.has("environment") && { environment: {} };
  const { code_guidelines, ...settings } = readSettings(
    reader,
    { path: [], value: { ...present, ...value } },
    isCodeRabbit,
  );
  const [refusal] = reader.refusals;
  if (refusal) return { problem: sentence(refusal) };

  const unknown = reader.unknownKeys.map((path) => ({ path, text: "is not a setting of this file, so it is ignored" }));
  const remarks = isCodeRabbit ? reader.remarks : [...reader.remarks, ...unknown];
  const notes = remarks.slice(0, MAX_NOTES).map(sentence);
  if (remarks.length > MAX_NOTES) notes.push(`${file} has ${pluralize(remarks.length - MAX_NOTES, "more mistake")}.`);
  const config = { ...configSchema.parse(settings), ...(code_guidelines && { code_guidelines }) };
  return isCodeRabbit
    ? { config: withCodeRabbitFilters(config), notes, unused: unusedKeysNotes(file, reader.unknownKeys) }
    : { config, notes };
}

/** CodeRabbit keeps most keys under `reviews`, and people copy between the two files, so both places are read. */
function readSettings(reader: ValueReader, root: ConfigValue, isCodeRabbit: boolean) {
  const shared = ["language", "path_filters", "path_instructions", "pre_merge_checks", "profile"] as const;
  const own = isCodeRabbit
    ? (["auto_review", "knowledge_base"] as const)
    : (["min_severity", "audit", "environment", "skip"] as const);
  const keys = [...shared, ...own];
  const top = reader.fields([root], [...keys, "reviews", "$schema"]);
  const nested = reader.fields(top.reviews, keys, /path_filters|pre_merge_checks/);
  const all = (key: (typeof keys)[number]) => (keys.includes(key) ? [...top[key], ...nested[key]] : []);
  const profile = reader.choice(all("profile"), PROFILES, "balanced");
  const skip = isCodeRabbit ? readAutoReview(reader, all("auto_review")) : readSkip(reader, all("skip"));
  return {
    ...(profile && { profile }),
    ...(skip && { skip }),
    code_guidelines: readCodeGuidelines(reader, all("knowledge_base"), (lists) => readGlobs(reader, lists)),
    path_filters: readFilters(reader, all("path_filters")),
    path_instructions: readInstructions(reader, all("path_instructions")),
    min_severity: reader.choice(all("min_severity"), SEVERITIES, "not_blocking"),
    language: reader.text(all("language"), LIMITS.language),
    pre_merge_checks: readChecks(reader, all("pre_merge_checks")),
    environment: readEnvironment(reader, all("environment"), (lists) => readGlobs(reader, lists)),
    audit: { parts: readParts(reader, reader.fields(all("audit"), ["parts"]).parts) },
  };
}

function readFilters(reader: ValueReader, lists: ConfigValue[]): string[] {
  const filters = readGlobs(reader, lists, MAY_EXCLUDE);
  const [list] = lists;
  if (!list) return [];
  if (filters.length > LIMITS.filters) reader.refuse(list, `must have at most ${LIMITS.filters} globs`);
  const excluded = new Set(filters.filter(isExclusion).map(bareGlob));
  return filters.filter((glob) => {
    const isContradicted = !isExclusion(glob) && excluded.has(bareGlob(glob));
    if (isContradicted) reader.remark(list, `has ${glob} both with and without !, so it is left out of review`);
    return !isContradicted;
  });
}

function readGlobs(reader: ValueReader, lists: ConfigValue[], guard?: RegExp): string[] {
  return entriesOf(lists).flatMap((entry) => {
    const { value } = entry;
    const globs = typeof value === "string" ? globsIn(shorten(value, LIMITS.glob * 10)) : [];
    const fault = typeof value === "string" ? findGlobProblem(value, globs) : "must be a glob in quotes";
    if (fault) reader.drop(entry, fault, guard);
    else if (String(value).includes("\\") && !globs.join().includes("\\"))
      reader.remark(entry, `has \\ between folders, and is read as ${globs.join(", ")}`);
    return fault ? [] : globs;
  });
}

function findGlobProblem(text: string, globs: string[]): string | null {
  if (text.length > LIMITS.glob * 10 || globs.some((glob) => glob.length > LIMITS.glob))
    return `must be at most ${LIMITS.glob} characters`;
  const shown = `(${shorten(text, 100)})`;
  if (globs.some((glob) => /^-([\s!"'*]|$)/.test(glob))) return `${shown} must be a list, with "- " before each glob`;
  if (globs.some((glob) => isExclusion(glob) && bareGlob(glob) === "")) return `${shown} must name files after the !`;
  // On one line, the ! may be meant for the first glob or for all, and either guess could hide code.
  const isAmbiguous = isExclusion(globs[0] ?? "") && !globs.every(isExclusion) && !text.includes("\n");
  return isAmbiguous ? `${shown} must be split into one entry for each glob, with ! before each exclusion` : null;
}

function readInstructions(reader: ValueReader, lists: ConfigValue[]) {
  const entries = entriesOf(lists).flatMap((entry) => {
    const fields = reader.fields([entry], ["path", "instructions"]);
    const instructions = reader.text(fields.instructions, LIMITS.pathInstructions);
    const globs = readGlobs(reader, fields.path);
    if (!instructions) {
      if (isObject(entry.value)) reader.drop(entry, "has no instructions");
      return [];
    }
    if (globs.length === 0) reader.remark(entry, "has no path, so it applies to every file");
    const paths = globs.join(", ").length <= LIMITS.glob ? [globs.join(", ") || "**"] : globs;
    return paths.map((path) => ({ path, instructions }));
  });
  return reader.atMost(entries, LIMITS.instructionEntries, lists);
}

function readChecks(reader: ValueReader, maps: ConfigValue[]) {
  const fields = reader.fields(maps, ["title", "description", "custom_checks"], MAY_BLOCK);
  const checks = entriesOf(fields.custom_checks).flatMap((entry) => readCustomCheck(reader, entry) ?? []);
  const [list] = fields.custom_checks;
  if (list && checks.slice(LIMITS.checks).some(({ mode }) => mode === "error"))
    reader.refuse(list, `must have at most ${LIMITS.checks} entries`);
  return {
    title: readTextCheck(reader, fields.title),
    description: readTextCheck(reader, fields.description),
    custom_checks: reader.atMost(checks, LIMITS.checks, fields.custom_checks),
  };
}

/** `title: error` is short for its mode. */
function readTextCheck(reader: ValueReader, values: ConfigValue[]) {
  const [first] = values;
  if (!first) return undefined;
  if (typeof first.value !== "object") return { mode: reader.choice(values, MODES, "error") };
  const { mode, requirements } = reader.fields(entriesOf(values), ["mode", "requirements"], MAY_BLOCK);
  return { mode: reader.choice(mode, MODES, "error"), requirements: reader.text(requirements, LIMITS.requirements) };
}

/** A check that lacks its name or its instructions still applies: each defaults to the other. */
function readCustomCheck(reader: ValueReader, entry: ConfigValue) {
  const fields = reader.fields([entry], ["name", "mode", "instructions"], MAY_BLOCK);
  const mode = reader.choice(fields.mode, MODES, "error");
  const name = reader.text(fields.name, LIMITS.name);
  const instructions = reader.text(fields.instructions, LIMITS.checkInstructions);
  const text = instructions ?? name;
  if (!text) {
    if (isObject(entry.value)) reader.drop(entry, "must have a name and instructions", MAY_BLOCK);
    return null;
  }
  if (!instructions) reader.remark(entry, "has no instructions, so it is judged by its name");
  return { name: name ?? shorten(text.replace(/\s+/g, " "), LIMITS.name), mode, instructions: text };
}

function readParts(reader: ValueReader, maps: ConfigValue[]): Record<string, string[]> {
  let room = LIMITS.partCharacters;
  const parts = maps.flatMap((map) => {
    if (!isObject(map.value)) reader.drop(map, "must have the parts' names below it");
    return Object.entries(isObject(map.value) ? map.value : {}).flatMap(([key, value]) => {
      const [name, part] = [key.trim(), { path: [...map.path, key], value }];
      if (name !== "" && name.length <= LIMITS.name)
        return [[name, reader.atMost(readGlobs(reader, [part]), LIMITS.partGlobs, [part])] as const];
      reader.drop(part, `must have a name of 1 to ${LIMITS.name} characters`);
      return [];
    });
  });
  const fitting = reader.atMost(parts, LIMITS.parts, maps).filter(([, globs]) => {
    room -= globs.join("").length;
    return room >= 0;
  });
  if (room < 0 && maps[0])
    reader.remark(maps[0], `has over ${LIMITS.partCharacters} characters of globs, and the last parts are ignored`);
  return Object.fromEntries(fitting);
}
