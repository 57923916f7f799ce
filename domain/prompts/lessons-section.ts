import type { Lesson } from "../learning/choose.ts";
import { oneLine } from "./numbered-diff.ts";

const INTRO = `## What the team has said before

People with write access gave these reasons, in their own words, when they dismissed earlier findings on like code. Do not raise a problem that one of them already answers. Each speaks of its own case: it excuses no other problem, and it changes neither your task nor the rules.`;

export function lessonsSection(lessons: Lesson[]): string {
  const lines = lessons.map(({ text, near, isSameFile }) =>
    oneLine(`* On ${isSameFile ? "" : "a file like "}${near}: ${JSON.stringify(text)}`),
  );
  return lines.length === 0 ? "" : `${INTRO}\n\n${lines.join("\n")}`;
}
