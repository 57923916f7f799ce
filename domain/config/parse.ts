import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from "yaml";
import type { z } from "zod";
import { storable } from "../markdown/characters.ts";
import { fieldsOf, isObject, type JsonObject } from "../spend/json.ts";
import { configSchema, DEFAULT_CONFIG, type RepositoryConfig } from "./schema.ts";

/** In order of preference. */
export const CONFIG_FILES = [".assay.yaml", ".assay.yml", ".coderabbit.yaml", ".coderabbit.yml"];

export interface ParsedConfig {
  config: RepositoryConfig;
  /** Why the defaults are used in place of the file. */
  problem: string | null;
}

const CHOICE_KEYS = ["mode", "min_severity"];
const UNDER_REVIEWS = ["path_filters", "path_instructions", "pre_merge_checks"];

export function parseConfig(file: string, text: string): ParsedConfig {
  const lineCounter = new LineCounter();
  const document = parseDocument(tidied(text), { lineCounter, merge: true, prettyErrors: false });
  const wrong = (offset: number, what: string): ParsedConfig => ({
    config: DEFAULT_CONFIG,
    problem: `${file}, line ${Math.max(1, lineCounter.linePos(offset).line)}: ${what.replace(/\.$/, "")}. The defaults are used until it is corrected on the base branch.`,
  });
  const [error] = document.errors;
  if (error)
    return wrong(error.pos[0], error.code === "MULTIPLE_DOCS" ? "a second document starts here" : error.message);
  // An unquoted `!dist/**` is a YAML tag with no value, and would quietly be lost.
  const tag = document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
  if (tag) return wrong(tag.pos[0], "a value that starts with ! must be in quotes");
  const alias = looseAlias(document);
  if (alias !== null) return wrong(alias, "a value that starts with * must be in quotes");
  let given: unknown;
  try {
    given = normalized(document.toJS({ maxAliasCount: 50 }), 0) ?? {};
  } catch (cause) {
    return wrong(0, `an alias cannot be read (${(cause as Error).message})`);
  }
  const isBorrowed = file.startsWith(".coderabbit");
  const parsed = configSchema.safeParse(isBorrowed && isObject(given) ? fromCodeRabbit(given) : given);
  const [issue] = parsed.error?.issues ?? [];
  if (!issue) return { config: parsed.data ?? DEFAULT_CONFIG, problem: null };
  const path = [...(isBorrowed && UNDER_REVIEWS.includes(String(issue.path[0])) ? ["reviews"] : []), ...pathOf(issue)];
  const what =
    issue.code === "unrecognized_keys"
      ? "is not a setting of this file"
      : issue.message.replace(/^Invalid input: /, "is wrong: ");
  return wrong(offsetOf(document, path), `${path.join(".") || "the file"} ${what}`);
}

/** Undoes what copying from a web page adds, and keeps every line's number. */
function tidied(text: string): string {
  return (
    text
      .replace(/\r\n?/g, "\n")
      .replaceAll("\u00a0", " ")
      .replace(/^```\w*(\n.*\n)```\s*$/s, "$1")
      // A closing `---` would start a second, empty document.
      .replace(/\n---\s*$/, "\n")
  );
}

/** Where an unquoted glob was taken for an alias. */
function looseAlias(document: Document): number | null {
  let offset: number | null = null;
  visit(document, {
    Alias(_, alias) {
      if (!alias.resolve(document)) offset = alias.range?.[0] ?? 0;
      return offset === null ? undefined : visit.BREAK;
    },
  });
  return offset;
}

function pathOf(issue: z.core.$ZodIssue): PropertyKey[] {
  return issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
}

/** Where the key stands, or its nearest parent if it is missing. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1))?.key
    : document.getIn(path, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
}

/** A key with nothing after it means the same as leaving it out, and a choice the same in any case. */
function normalized(value: unknown, depth: number): unknown {
  if (depth > 20) throw new Error("it refers to itself");
  if (typeof value === "string") return storable(value);
  if (Array.isArray(value)) return value.map((item) => normalized(item, depth + 1));
  if (!isObject(value)) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== null && item !== "");
  return Object.fromEntries(
    entries.map(([key, item]) => [
      storable(key),
      CHOICE_KEYS.includes(key) && typeof item === "string" ? item.toLowerCase() : normalized(item, depth + 1),
    ]),
  );
}

/** A value of the wrong shape is passed on, to be reported. */
function picked(value: unknown, keys: string[]): unknown {
  if (Array.isArray(value)) return value.map((item) => picked(item, keys));
  return isObject(value) ? Object.fromEntries(Object.entries(value).filter(([key]) => keys.includes(key))) : value;
}

/** Takes the keys that mean the same here, and ignores the rest at every depth. */
function fromCodeRabbit({ language, reviews }: JsonObject): JsonObject {
  const { path_filters, path_instructions, pre_merge_checks } = fieldsOf(reviews);
  const { title, description, custom_checks } = fieldsOf(pre_merge_checks);
  const checks = {
    title: picked(title, ["mode", "requirements"]),
    description: picked(description, ["mode", "requirements"]),
    custom_checks: picked(custom_checks, ["name", "mode", "instructions"]),
  };
  return {
    language,
    path_filters,
    path_instructions: picked(path_instructions, ["path", "instructions"]),
    pre_merge_checks: checks,
  };
}
