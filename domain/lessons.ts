import { posix } from "node:path";

export interface Learning {
  /** The dismissed finding's file. */
  path: string;
  text: string;
}

/** A learning that is relevant to the file `near`. Its own path came from a model, so it is left out of the prompt. */
export interface Lesson {
  text: string;
  near: string;
  isSameFile: boolean;
}

export const MAX_LESSONS = 10;
const MAX_CHARACTERS = 8000;
const SAME_FILE = 4;
/** Names that files share without being about the same thing. */
const COMMON_NAMES = new Set(["", "index", "main", "mod", "lib", "init", "types", "util", "utils", "readme"]);

function partsOf(path: string) {
  const { dir: folder, base, ext } = posix.parse(path);
  const subject = (base.toLowerCase().split(".")[0] ?? "").replace(/^(test_|_+)|([_-](test|spec)|(?<!_)_+)$/g, "");
  return { path, folder, parent: posix.dirname(folder), ext, subject };
}

type PathParts = ReturnType<typeof partsOf>;

/** Files with the same key under one of these are related, and the higher the score, the more closely. */
const RELATIONS: {
  score: number;
  ofFile(file: PathParts): unknown[];
  ofLearning?(learning: PathParts): unknown[] | null;
}[] = [
  { score: SAME_FILE, ofFile: ({ path }) => [path] },
  {
    score: 3,
    ofFile: ({ ext, subject }) => [ext, subject],
    ofLearning: ({ ext, subject }) => (COMMON_NAMES.has(subject) ? null : [ext, subject]),
  },
  { score: 2, ofFile: ({ folder }) => [folder] },
  // In the folder above, in one below, and in one beside.
  { score: 1, ofFile: ({ ext, folder }) => [ext, folder], ofLearning: ({ ext, parent }) => [ext, parent] },
  { score: 1, ofFile: ({ ext, parent }) => [ext, parent], ofLearning: ({ ext, folder }) => [ext, folder] },
  {
    score: 1,
    ofFile: ({ ext, parent }) => [ext, parent],
    ofLearning: ({ ext, parent }) => (parent === "." ? null : [ext, parent]),
  },
];

/** The few learnings nearest to the files. `learnings` has the newest first, which settles ties. */
export function chooseLessons(learnings: Learning[], paths: string[]): Lesson[] {
  // Reversed, so that the first file with a key is the one that stays in the map.
  const files = learnings.length === 0 ? [] : paths.map(partsOf).reverse();
  const relations = RELATIONS.map(({ score, ofFile, ofLearning = ofFile }) => {
    const byKey = new Map(files.map((file) => [ofFile(file).join("\0"), file.path]));
    return { score, ofLearning, byKey };
  });
  const ranked = learnings.flatMap(({ path, text }) => {
    const own = partsOf(path);
    for (const { score, ofLearning, byKey } of relations) {
      const key = ofLearning(own);
      const near = key && byKey.get(key.join("\0"));
      if (near) return [{ score, near, text }];
    }
    return [];
  });
  const lessons: Lesson[] = [];
  let room = MAX_CHARACTERS;
  for (const { score, near, text } of ranked.sort((a, b) => b.score - a.score)) {
    if (lessons.length === MAX_LESSONS) break;
    if (text.length > room || lessons.some((other) => other.text === text && other.near === near)) continue;
    room -= text.length;
    lessons.push({ text, near, isSameFile: score === SAME_FILE });
  }
  return lessons;
}
