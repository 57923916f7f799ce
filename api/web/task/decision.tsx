import { alreadyDecided } from "../../../app/pulls/decide.ts";
import { branchMovedMessage } from "../../../domain/fix/queue.ts";
import { standingNote } from "../../../domain/fix/test-report.ts";
import { decide, withdrawApprovalOfTask } from "../../use-cases/approvals.ts";
import { retryFix } from "../../use-cases/fixes.ts";
import { AskIfChanged } from "../forms/ask-if-changed.tsx";
import { done, goTo, type Page, type PageRequest } from "../page.ts";
import { Button, Field, FoldedForm, Form, Submit } from "../parts/form.tsx";
import type { RunView } from "../parts/task-rows.tsx";
import { taskPath } from "../paths.ts";

/** Who decided a run's patch, and what came of their feedback. */
export function Decision({ run: { approval } }: { run: RunView }) {
  if (!approval) return null;
  const { approved, by, scope, standing, feedback, retry_denied } = approval;
  if (standing) return <p class="notice warn">{standingNote(by)}</p>;
  const later = approved && scope === "pull" ? ", along with the pull request's later fixes" : "";
  return (
    <>
      <p class={`notice ${approved ? "good" : "warn"}`}>
        {approved ? "Approved" : "Rejected"} by {by}
        {later}.
      </p>
      {feedback && <blockquote class="typed">{feedback}</blockquote>}
      {retry_denied && (
        <p class="notice bad">
          No further attempt was started. {retry_denied} The feedback is kept for this task's next run.
        </p>
      )}
    </>
  );
}

export function Decide({ run, mayDecide, isAllShown }: { run: RunView; mayDecide: boolean; isAllShown: boolean }) {
  if (run.state !== "waiting" || run.approval) return null;
  if (run.destination?.has_moved) return <p class="notice warn">{branchMovedMessage(run.destination.branch)}</p>;
  if (!mayDecide) return <p class="muted">It waits for someone with write access.</p>;
  const about = { run: String(run.number) };
  return (
    <div class="actions decide" id="decide">
      <Form name="approve" about={about}>
        <AskIfChanged
          subject="patch"
          version={about.run}
          warning={`The page showed another patch at first. You would approve that of run ${run.number}. Cancel to read it.`}
        />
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

/** For a task's latest run. A rejection needs it only where its feedback started no attempt. */
export function Retry({ run: { number, state, approval } }: { run: RunView }) {
  if (state !== "failed" && state !== "cancelled") return null;
  if (approval?.approved === false && !approval.retry_denied) return null;
  const label = approval?.retry_denied ? "Try again with the feedback" : "Try again";
  return <Button name="retry" about={{ run: String(number) }} label={label} look="primary" />;
}

export const toLatestRun = ({ ref }: PageRequest) => goTo(taskPath(ref, ref.number));

async function decidePatch(request: PageRequest, run: string | undefined, body: object) {
  const { services, caller, ref } = request;
  const first = await decide(services, caller, { ...ref, run: Number(run), body });
  // The API takes the same decision twice. A person must not think that it was theirs.
  if (first.by !== caller.user.login) throw alreadyDecided(first);
  return toLatestRun(request);
}

export const decisionActions: Page["actions"] = {
  approve: (request, { run, all }) => decidePatch(request, run, { approved: true, scope: all ? "pull" : "once" }),
  reject: (request, { run, feedback }) => decidePatch(request, run, { approved: false, feedback }),
  async retry(request, { run }) {
    await retryFix(request.services, request.caller, { ...request.ref, run: Number(run) });
    return toLatestRun(request);
  },
  async withdrawApproval({ services, caller, ref }) {
    await withdrawApprovalOfTask(services, caller, ref);
    return done("The approval of later fixes is withdrawn.");
  },
};
