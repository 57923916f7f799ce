import { parsePatch } from "../../../domain/diff/parse-patch.ts";
import type { FileDiff } from "../../../domain/diff/types.ts";
import { showControls } from "../../../domain/markdown/characters.ts";
import { counted, shortSha } from "../../../domain/wording.ts";
import { Badge, Card } from "../parts/basics.tsx";
import { colored, Diff, FileBox, linesOf } from "../parts/diff.tsx";
import { Field, FoldedForm, Form, Submit } from "../parts/form.tsx";
import type { TaskView } from "../parts/task-rows.tsx";
import { PickedLines } from "./picked-lines.tsx";

type Run = TaskView["runs"][number];

const MOST_COLORED_LINES = 2000;

/** Whoever approves must see every character, so nothing is cut. */
async function patchedFile(file: FileDiff, run: Run, mayComment: boolean) {
  const lines = await colored(file.path, linesOf(file.hunks), Infinity);
  return (
    <FileBox file={file}>
      {mayComment ? <PickedLines run={run.number} path={file.path} lines={lines} /> : <Diff lines={lines} />}
    </FileBox>
  );
}

async function patchView(patch: string, run: Run, mayComment: boolean) {
  const files = parsePatch(patch);
  const lines = files.flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.lines));
  if (lines.length > MOST_COLORED_LINES) return <pre>{patch.split("\n").map(showControls).join("\n")}</pre>;
  return (
    <>
      {await Promise.all(files.map((file) => patchedFile(file, run, mayComment)))}
      {mayComment && lines.length > 0 && (
        <p class="hint">To comment, tick a line, or the first and the last of a range.</p>
      )}
    </>
  );
}

function Decide({ run }: { run: Run }) {
  const about = { run: String(run.number) };
  return (
    <div class="actions decide">
      <Form name="approve" about={about}>
        <Field name="all" kind="checkbox" label="Also approve later fixes to this pull request" />
        <Submit>Approve</Submit>
      </Form>
      <FoldedForm name="reject" about={about} label="Reject">
        <Field name="feedback" label="What should change?" kind="area" hint="With feedback, the agent tries again." />
        <button type="submit" class="danger">
          Reject the patch
        </button>
      </FoldedForm>
    </div>
  );
}

export async function patchCard(run: Run, { mayDecide, mayComment }: { mayDecide: boolean; mayComment: boolean }) {
  const { patch, approval, commit, findings = [] } = run;
  if (!patch) return null;
  return (
    <Card
      title={commit ? "Patch" : "Proposed patch"}
      aside={commit && <Badge state="ready">commit {shortSha(commit)}</Badge>}
    >
      {findings.length > 0 && (
        <p class="muted">
          For {counted(findings.length, "finding")}: {findings.join(", ")}
        </p>
      )}
      {await patchView(patch, run, mayComment)}
      {approval && (
        <p class={`notice ${approval.approved ? "good" : "warn"}`}>
          {approval.approved ? "Approved" : "Rejected"} by {approval.by}. {approval.feedback}
        </p>
      )}
      {run.state === "waiting" &&
        !approval &&
        (mayDecide ? <Decide run={run} /> : <p class="muted">It waits for someone with write access.</p>)}
    </Card>
  );
}
