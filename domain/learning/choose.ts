import { posix } from "node:path";

export interface Learning {
  /** The dismissed finding's file. */
  path: string;
  text: string;
}

/** A learning, tied to one of the files under review. Its own path is a model's word, so it goes no further. */
export interface Lesson {
  text: string;
  near: string;
  isSameFile: boolean;
}

export const MOST_LESSONS = 10;
const MOST_CHARACTERS = 8000;
const SAME_FILE = 4;
/** Names that files share without being about the same thing. */
const COMMON_NAMES = new Set(["", "index", "main", "mod", "lib", "init", "types", "util", "utils", "readme"]);

function partsOf(path: string) {
  const { dir: folder, base, ext } = posix.parse(path);
  const subject = (base.toLowerCase().split(".")[0] ?? "").replace(/^(test_|_+)|([_-](test|spec)|_+)$/g, "");
  return { path, folder, parent: posix.dirname(folder), ext, subject };
}

function kinship(a: ReturnType<typeof partsOf>, b: typeof a): number {
  if (a.path === b.path) return SAME_FILE;
  const isSameKind = a.ext === b.ext;
  if (isSameKind && a.subject === b.subject && !COMMON_NAMES.has(a.subject)) return 3;
  if (a.folder === b.folder) return 2;
  const areNeighbours = a.parent === b.folder || a.folder === b.parent || (a.parent === b.parent && a.parent !== ".");
  return isSameKind && areNeighbours ? 1 : 0;
}

/** The few learnings nearest to the files. `learnings` has the newest first, which settles ties. */
export function chooseLessons(learnings: Learning[], paths: string[]): Lesson[] {
  const files = paths.map(partsOf);
  const ranked = learnings.flatMap(({ path, text }) => {
    const own = partsOf(path);
    let best = { score: 0, near: "", text };
    for (const file of files) {
      const score = kinship(own, file);
      if (score > best.score) best = { score, near: file.path, text };
    }
    return best.score > 0 ? [best] : [];
  });
  const lessons: Lesson[] = [];
  let room = MOST_CHARACTERS;
  for (const { score, near, text } of ranked.sort((a, b) => b.score - a.score)) {
    if (lessons.length === MOST_LESSONS) break;
    if (text.length > room || lessons.some((other) => other.text === text && other.near === near)) continue;
    room -= text.length;
    lessons.push({ text, near, isSameFile: score === SAME_FILE });
  }
  return lessons;
}
