import type { ComponentChildren } from "preact";
import { isBinary, isPartial, type PatchPreview } from "../../../domain/fix/patch-preview.ts";
import { formatBytes, pluralize } from "../../../domain/wording.ts";
import { type Highlight, pageHighlighter } from "../highlighting/highlighter.ts";
import { Card } from "../parts/basics.tsx";
import { colored, Diff, FileBox, linesOf } from "../parts/diff.tsx";
import type { RunView } from "../parts/task-rows.tsx";
import { CommentableDiff } from "./comments.tsx";
import { Decide, Decision } from "./decision.tsx";
import { FixTests } from "./fix-tests.tsx";

interface Options {
  preview: PatchPreview | undefined;
  /** The address of the whole patch. */
  download: string;
  destination: ComponentChildren;
  mayDecide: boolean;
  mayComment: boolean;
}

/** Whoever approves must see every character of a line, so none is cut. */
async function patchedFile(
  file: PatchPreview["files"][number],
  run: RunView,
  mayComment: boolean,
  highlight: Highlight,
) {
  const lines = await colored(highlight, file.path, linesOf(file.hunks), Infinity);
  return (
    <FileBox file={file}>
      {mayComment ? <CommentableDiff run={run.number} path={file.path} lines={lines} /> : <Diff lines={lines} />}
      {file.hiddenBytes > 0 && (
        <p class="notice warn">Another {formatBytes(file.hiddenBytes)} of this file's diff is not shown.</p>
      )}
    </FileBox>
  );
}

function NotAllShown({ files, hiddenFiles, bytes, download }: PatchPreview & { download: string }) {
  const cut = files.filter(({ hiddenBytes }) => hiddenBytes > 0).length;
  return (
    <p class="notice warn">
      <strong>This page shows only part of the patch.</strong> {cut > 0 && `It cuts ${pluralize(cut, "file")} short. `}
      {hiddenFiles > 0 && `It leaves out ${pluralize(hiddenFiles, "file")}. `}
      <a href={download}>Download the whole patch ({formatBytes(bytes)})</a> to read the rest.
    </p>
  );
}

export async function patchCard(run: RunView, { preview, download, destination, mayDecide, mayComment }: Options) {
  if (!preview) return null;
  const highlight = pageHighlighter();
  const files = await Promise.all(preview.files.map((file) => patchedFile(file, run, mayComment, highlight)));
  const warning = isPartial(preview) && <NotAllShown {...preview} download={download} />;
  return (
    <Card title={run.commit ? "Patch" : "Proposed patch"} id="patch">
      {destination}
      {warning}
      {files}
      {mayComment && preview.files.some(({ hunks }) => hunks.length > 0) && (
        <p class="hint">To comment, tick a line, or the first and the last of a range.</p>
      )}
      {warning || <a href={download}>Download the patch</a>}
      {run.tests && <FixTests tests={run.tests} />}
      <Decision run={run} />
      <Decide run={run} mayDecide={mayDecide} isAllShown={!warning && !preview.files.some(isBinary)} />
    </Card>
  );
}
