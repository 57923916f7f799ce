import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text as readAll } from "node:stream/consumers";
import { decodeText } from "../../domain/diff/text.ts";
import { isCode } from "../../domain/map/input.ts";
import { languageOf } from "./languages.ts";
import { wordPattern } from "./outline.ts";
import { outlineBySyntax } from "./outline-by-syntax.ts";
import { outlineByWords } from "./outline-by-words.ts";
import { Source } from "./source.ts";

const MAX_SEARCH_MS = 60_000;
const MAX_FILE_BYTES = 1_000_000;
/** A file whose lines are longer than this on average is minified, or data. */
const MAX_MEAN_LINE_LENGTH = 300;

/** How many characters may still be parsed, and read by word after that. */
export interface Allowance {
  bySyntax: number;
  byWords: number;
}

/** The clone's code. It keeps no index: `git grep` finds the files that hold a name, and only those are parsed. */
export class Codebase {
  private readonly texts = new Map<string, string | null>();
  private readonly sources = new Map<string, Source>();
  private readonly holders = new Map<string, Set<string>>();

  /** `grammars` is the folder of tree-sitter. */
  constructor(
    private readonly root: string,
    private readonly grammars: string,
    public allowance: Allowance,
  ) {}

  /** Looks for all the names in one pass, for `filesWith`. `scope` is more arguments for `git grep`. */
  async search(names: string[], scope: string[] = []): Promise<void> {
    for (const name of names) this.holders.set(name, new Set());
    if (names.length === 0) return;
    // One Perl pattern is ten times faster than many fixed ones. In the C locale it reads bytes, whatever their encoding.
    const args = ["grep", "-z", "-I", "--only-matching", "--perl-regexp", "-e", wordPattern(names).source, ...scope];
    const options = { cwd: this.root, env: { ...process.env, LC_ALL: "C" }, timeout: MAX_SEARCH_MS };
    const grep = spawn("git", args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
    const ended = Promise.all([once(grep, "close"), readAll(grep.stderr)]);
    let [rest, path, isWanted] = ["", "", false];
    for await (const chunk of grep.stdout.setEncoding("utf8")) {
      const rows = rest + chunk;
      let end = 0;
      // A path may hold a line break, and a name may not. A row's repeats are skipped with it.
      for (const [row, , inFile = "", name = ""] of rows.matchAll(/(([^\0]*)\0(.*)\n)\1*/gy)) {
        end += row.length;
        // Copied, as a slice would keep the whole chunk in memory.
        if (inFile !== path) [path, isWanted] = [Buffer.from(inFile).toString(), isCode(inFile)];
        if (isWanted) this.holders.get(name)?.add(path);
      }
      rest = rows.slice(end);
    }
    const [[status], error] = await ended;
    if (status !== 0 && status !== 1) throw new Error(error.trim() || "git grep took too long.");
  }

  filesWith(name: string): Set<string> {
    return this.holders.get(name) ?? new Set();
  }

  /** Null for a link, and for what is too large or is no readable code. */
  textOf(path: string): string | null {
    if (!this.texts.has(path)) {
      const stats = lstatSync(join(this.root, path), { throwIfNoEntry: false });
      const isReadable = stats?.isFile() && stats.size <= MAX_FILE_BYTES;
      this.texts.set(path, isReadable ? codeIn(readFileSync(join(this.root, path))) : null);
    }
    return this.texts.get(path) ?? null;
  }

  /** Null also once the allowance is spent. */
  async open(path: string): Promise<Source | null> {
    const source = this.sources.get(path) ?? (await this.outline(path, this.textOf(path)));
    if (source) this.sources.set(path, source);
    return source;
  }

  /** A file as the branch `base` has it. */
  openOnBase(path: string): Promise<Source | null> {
    try {
      const options = { cwd: this.root, maxBuffer: MAX_FILE_BYTES, stdio: "pipe" } as const;
      return this.outline(path, codeIn(execFileSync("git", ["cat-file", "blob", `refs/heads/base:${path}`], options)));
    } catch {
      // It is too large, or the clone was made without it.
      return Promise.resolve(null);
    }
  }

  private async outline(path: string, text: string | null): Promise<Source | null> {
    if (text === null) return null;
    const { allowance } = this;
    const parsed = text.length <= allowance.bySyntax && (await outlineBySyntax(text, languageOf(path), this.grammars));
    if (!parsed && text.length > allowance.byWords) return null;
    allowance[parsed ? "bySyntax" : "byWords"] -= text.length;
    return new Source(path, text, parsed || outlineByWords(text));
  }
}

function codeIn(bytes: Buffer): string | null {
  const text = decodeText(bytes)?.text ?? null;
  const lines = Math.floor((text?.length ?? 0) / MAX_MEAN_LINE_LENGTH);
  return text !== null && text.split("\n", lines).length === lines ? text : null;
}

/** Sorts paths by how many leading folders they share with `home`, which itself comes first. */
export function nearestFirst(paths: Iterable<string>, home: string): string[] {
  const parts = home.split("/");
  const nearness = (path: string) =>
    path === home ? Infinity : path.split("/").findIndex((part, at) => part !== parts[at]);
  return [...paths]
    .map((path) => ({ path, near: nearness(path) }))
    .sort((a, b) => b.near - a.near)
    .map(({ path }) => path);
}
