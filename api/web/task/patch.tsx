import { isPartial, type PatchPreview } from "../../../domain/fix/patch-preview.ts";
import { formatBytes, pluralize, shortSha } from "../../../domain/wording.ts";
import { type Highlight, pageHighlighter } from "../highlighting/highlighter.ts";
import { Badge, Card } from "../parts/basics.tsx";
import { colored, Diff, FileBox, linesOf } from "../parts/diff.tsx";
import { Field, FoldedForm, Form, Submit } from "../parts/form.tsx";
import type { TaskView } from "../parts/task-rows.tsx";
import { CommentableDiff } from "./comments.tsx";
import { FixTests } from "./fix-tests.tsx";

type Run = TaskView["runs"][number];

interface Options {
  preview: PatchPreview | undefined;
  /** The address of the whole patch. */
  download: string;
  mayDecide: boolean;
  mayComment: boolean;
}

/** Whoever approves must see every character of a line, so none is cut. */
async function patchedFile(file: PatchPreview["files"][number], run: Run, mayComment: boolean, highlight: Highlight) {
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

function Decide({ run, isAllShown }: { run: Run; isAllShown: boolean }) {
  const about = { run: String(run.number) };
  return (
    <div class="actions decide">
      <Form name="approve" about={about}>
        <Field name="all" kind="checkbox" label="Also approve later fixes to this pull request" />
        <Submit>{isAllShown ? "Approve" : "Approve all of it, including what is not shown"}</Submit>
      </Form>
      <FoldedForm name="reject" about={about} label="Reject">
        <Field name="feedback" label="What should change?" kind="area" hint="With feedback, the agent tries again." />
        <Submit look="danger">Reject the patch</Submit>
      </FoldedForm>
    </div>
  );
}

export async function patchCard(run: Run, { preview, download, mayDecide, mayComment }: Options) {
  const { approval, commit, findings = [] } = run;
  if (!preview) return null;
  const highlight = pageHighlighter();
  const files = await Promise.all(preview.files.map((file) => patchedFile(file, run, mayComment, highlight)));
  const warning = isPartial(preview) && <NotAllShown {...preview} download={download} />;
  return (
    <Card
      title={commit ? "Patch" : "Proposed patch"}
      aside={commit && <Badge state="ready">commit {shortSha(commit)}</Badge>}
    >
      {findings.length > 0 && (
        <p class="muted">
          For {pluralize(findings.length, "finding")}: {findings.join(", ")}
        </p>
      )}
      {warning}
      {files}
      {mayComment && preview.files.some(({ hunks }) => hunks.length > 0) && (
        <p class="hint">To comment, tick a line, or the first and the last of a range.</p>
      )}
      {warning || <a href={download}>Download the patch</a>}
      {run.tests && <FixTests tests={run.tests} />}
      {approval && (
        <p class={`notice ${approval.approved ? "good" : "warn"}`}>
          {approval.approved ? "Approved" : "Rejected"} by {approval.by}. {approval.feedback}
        </p>
      )}
      {run.state === "waiting" &&
        !approval &&
        (mayDecide ? (
          <Decide run={run} isAllShown={!warning} />
        ) : (
          <p class="muted">It waits for someone with write access.</p>
        ))}
    </Card>
  );
}
