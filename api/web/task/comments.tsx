import { useContext } from "preact/hooks";
import { linesText } from "../../../domain/findings/types.ts";
import { showControls } from "../../../domain/markdown/characters.ts";
import { isActive } from "../../../domain/run.ts";
import { commentOnLines } from "../../use-cases/line-comments.ts";
import { changeTaskComment, type listLatestTaskComments } from "../../use-cases/task-comments.ts";
import { MAX_SENT_COMMENTS, sendMessage } from "../../use-cases/tasks.ts";
import { AskIfChanged } from "../forms/ask-if-changed.tsx";
import { type Fields, goTo, type Page, type PageRequest, withoutEmptyFields } from "../page.ts";
import { Badge, Card, Entry, Rows, Time } from "../parts/basics.tsx";
import { type ColoredLine, Diff } from "../parts/diff.tsx";
import { Button, Field, FoldedForm, Form, RefusedForm, Submit } from "../parts/form.tsx";
import { Markdown } from "../parts/markdown.tsx";
import type { TaskView } from "../parts/task-rows.tsx";
import { taskPath, withQuery } from "../paths.ts";

interface Props {
  comments: Awaited<ReturnType<typeof listLatestTaskComments>>;
  /** False on a page of earlier comments. */
  isLatest: boolean;
  runs: TaskView["runs"];
  /** The run whose files a new comment is about. */
  shownRun: number | undefined;
  mayComment: boolean;
  maySend: boolean;
}

export function Comments({ comments, isLatest, runs, shownRun, mayComment, maySend }: Props) {
  const sent = runs.flatMap((run) => (isActive(run.state) ? (run.comments ?? []) : []));
  const sendable = comments.items.flatMap(({ id, status }) =>
    maySend && status === "draft" && !sent.includes(id) ? id : [],
  );
  const seen = String(Math.max(...comments.items.map(({ updated_at }) => Date.parse(updated_at))));
  const batch = sendable.slice(0, MAX_SENT_COMMENTS);
  const sendButton = (subject: string, ids: string[], label: string, look = "") => (
    <Form name="sendComments" about={{ ids: ids.join() }} seen={{ seen }}>
      <AskIfChanged
        subject={subject}
        version={comments.items.flatMap(({ id, updated_at }) => (ids.includes(id) ? updated_at : [])).join()}
        warning="What you would send has changed since the page first showed it. Cancel to read it again."
      />
      <Submit look={look}>{label}</Submit>
    </Form>
  );
  return (
    <Card
      title="Comments"
      aside={
        comments.next && (
          <a href={`${withQuery("", { run: shownRun, comments: comments.next })}#comments`}>Earlier comments</a>
        )
      }
    >
      <Rows
        items={comments.items}
        empty={
          mayComment
            ? "None yet. Add one to point at something in a file."
            : "None yet. To comment, ask for write access or for a share that allows it."
        }
      >
        {({ id, status, path, start_line, end_line, anchor_content, body, created_by, created_at }) => {
          const [next, label] = status === "draft" ? ["addressed", "Mark addressed"] : ["draft", "Back to draft"];
          const title = (
            <>
              {created_by.login} <Badge state={status} />{" "}
              {sent.includes(id) && <Badge state="running">with the agent</Badge>}
            </>
          );
          return (
            <>
              <div class="prose wide typed" id={`comment-${id}`}>
                <Entry title={title}>
                  <code>{showControls(path)}</code>
                  {start_line && end_line && `, ${linesText({ startLine: start_line, line: end_line })}`} ·{" "}
                  <Time at={created_at} />
                </Entry>
                {anchor_content && <pre>{anchor_content}</pre>}
                <Markdown text={body} />
              </div>
              {mayComment && <Button name="mark" about={{ id, status: next }} label={label} />}
              {sendable.includes(id) && sendButton(id, [id], "Send to the agent")}
            </>
          );
        }}
      </Rows>
      {!isLatest && <a href={`${withQuery("", { run: shownRun })}#comments`}>Back to the latest comments</a>}
      {mayComment && (
        <div class="actions">
          {batch.length > 1 && sendButton("drafts", batch, `Send ${batch.length} drafts to the agent`, "primary")}
          <FoldedForm name="comment" about={{ run: String(shownRun) }} label="Add a comment">
            <div class="grid">
              <Field name="path" label="File" required />
              <Field name="lines" label="Lines" hint="Such as 4 or 4-7. Empty for the file as a whole." />
            </div>
            <Field name="body" label="Comment" kind="area" required />
            <Submit>Save comment</Submit>
          </FoldedForm>
        </div>
      )}
    </Card>
  );
}

function Tick({ line }: { line: number }) {
  const name = `line${line}`;
  const wasTicked = useContext(RefusedForm)?.fields[name] !== undefined;
  return <input type="checkbox" name={name} checked={wasTicked} aria-label={`Comment on line ${line}`} />;
}

/** A diff whose new lines can be ticked. The stylesheet shows the comment's box once one is. */
export function CommentableDiff({ run, path, lines }: { run: number; path: string; lines: ColoredLine[] }) {
  return (
    <Form name="commentOnPatch" about={{ run: String(run), path }}>
      <Diff lines={lines} beside={({ newLine }) => newLine !== null && <Tick line={newLine} />} />
      <div class="on-lines">
        <Field name="body" label="Comment on these lines" kind="area" required />
        <Submit>Comment</Submit>
      </div>
    </Form>
  );
}

/** From the first ticked line to the last. */
function tickedRange(fields: Fields): string | undefined {
  const ticked = Object.keys(fields).flatMap((name) => /^line(\d+)$/.exec(name)?.[1] ?? []);
  return ticked.length > 0 ? `${ticked[0]}-${ticked.at(-1)}` : undefined;
}

const toComments = ({ ref, query }: PageRequest) => goTo(`${withQuery(taskPath(ref, ref.number), query)}#comments`);

async function comment(request: PageRequest, fields: Fields, lines: string | undefined) {
  const { services, caller, ref } = request;
  await commentOnLines(services, caller, { ...ref, run: Number(fields.run), body: { ...fields, lines } });
  // The new comment is the last, whichever page it was written on.
  const { comments, ...query } = request.query;
  return toComments({ ...request, query });
}

export const commentActions: Page["actions"] = {
  comment: (request, fields) => comment(request, fields, withoutEmptyFields(fields).lines),
  commentOnPatch: (request, fields) => comment(request, fields, tickedRange(fields)),
  async mark(request, { id = "", status }) {
    await changeTaskComment(request.services, request.caller, { ...request.ref, id, body: { status } });
    return toComments(request);
  },
  async sendComments({ services, caller, ref }, { ids = "", seen = "" }) {
    await sendMessage(services, caller, { ...ref, body: { comments: ids.split(",") }, seenAt: Number(seen) });
    return goTo(taskPath(ref, ref.number));
  },
};
