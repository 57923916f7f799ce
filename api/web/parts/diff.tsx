import type { ComponentChildren } from "preact";
import { type DiffLine, numberedLines } from "../../../domain/diff/lines.ts";
import type { Hunk } from "../../../domain/diff/types.ts";
import { MAX_LINE_CHARACTERS, type ShownDiff } from "../../../domain/diff/window.ts";
import { shorten, showControls, storable } from "../../../domain/markdown/characters.ts";
import type { Highlight, Token } from "../highlighting/highlighter.ts";
import { Badge, whole } from "./basics.tsx";

export type Line = DiffLine & { followsGap?: boolean };
export type ColoredLine = Line & { tokens: Token[] };

const SIGNS = { added: "+", removed: "−", context: "" };

export function linesOf(hunks: Hunk[]): Line[] {
  return hunks.flatMap((hunk, index) =>
    numberedLines(hunk).map((line, at) => ({ ...line, followsGap: index > 0 && at === 0 })),
  );
}

export async function colored(
  highlight: Highlight,
  path: string,
  lines: Line[],
  maxCharacters = MAX_LINE_CHARACTERS,
): Promise<ColoredLine[]> {
  const texts = lines.map(({ text }) => showControls(shorten(text, maxCharacters)));
  const tokens = await highlight(path, texts);
  return lines.map((line, index) => ({ ...line, tokens: tokens[index] ?? [] }));
}

interface DiffProps {
  lines: ColoredLine[];
  beside?(line: ColoredLine): ComponentChildren;
  under?(line: ColoredLine): ComponentChildren;
}

export function Diff({ lines, beside, under }: DiffProps) {
  return (
    <div class="diff">
      {lines.map((line) => (
        <>
          {line.followsGap && <div class="gap">⋯</div>}
          <div class={`line ${line.kind}`}>
            {beside && <span class="tick">{beside(line)}</span>}
            <span class="number">{line.oldLine}</span>
            <span class="number">{line.newLine}</span>
            <span class="sign">{SIGNS[line.kind]}</span>
            <code>{line.tokens.map(({ text, kind }) => (kind ? <span class={`t-${kind}`}>{text}</span> : text))}</code>
          </div>
          {under?.(line)}
        </>
      ))}
    </div>
  );
}

export function FileBox({ file, children }: { file: ShownDiff; children: ComponentChildren }) {
  return (
    <details class="file" id={`file-${encodeURIComponent(storable(file.path))}`} open>
      <summary>
        <span class="path">{showControls(file.path)}</span>
        {file.status !== "modified" && <Badge state={file.status} />}
        <span class="counts">
          <span class="plus">+{whole(file.added)}</span> <span class="minus">−{whole(file.removed)}</span>
        </span>
      </summary>
      {file.oldPath !== null && <p class="gap">Was {showControls(file.oldPath)}</p>}
      {file.notes.map((note) => (
        <p class="gap">Note: {note}</p>
      ))}
      {children}
      {file.added + file.removed === 0 && <p class="gap">No lines of text to show.</p>}
    </details>
  );
}
