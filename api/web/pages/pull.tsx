import type { Finding } from "../../../domain/findings/types.ts";
import { stateOf } from "../../../domain/pull/changes.ts";
import { overrideWarning } from "../../../domain/pull/shown-check.ts";
import { pluralize, shortSha } from "../../../domain/wording.ts";
import { pullOnForge } from "../../../infra/forges/registry.ts";
import { getStandingApproval, withdrawApproval } from "../../use-cases/approvals.ts";
import { findLastFixComment } from "../../use-cases/patches.ts";
import { getPullDiff } from "../../use-cases/pull-diff.ts";
import { findOverrideAtStake, getPullStatus } from "../../use-cases/pull-status.ts";
import { getPull } from "../../use-cases/pulls.ts";
import { getRepository } from "../../use-cases/repositories.ts";
import { changeFinding, override, startReview } from "../../use-cases/reviews.ts";
import { AskIfChanged } from "../forms/ask-if-changed.tsx";
import { confirmFirst } from "../forms/confirm.tsx";
import { pageHighlighter } from "../highlighting/highlighter.ts";
import { type Fields, goTo, type Page, type PageRequest, type View } from "../page.ts";
import { Badge, Card, Columns, Heading, whole } from "../parts/basics.tsx";
import { Button, Field, FoldedForm, Submit } from "../parts/form.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { mayWrite } from "../parts/repository-bar.tsx";
import { pullPath, withQuery } from "../paths.ts";
import { ActiveFixes } from "../pull/active-fixes.tsx";
import { changedFile } from "../pull/changed-file.tsx";
import { CheckCard } from "../pull/check-card.tsx";
import { EditPull, editActions } from "../pull/edit-pull.tsx";
import { FindingCard, findingPath, type Query } from "../pull/finding.tsx";
import { FindingList, findingsQuery } from "../pull/finding-list.tsx";
import { Timeline } from "../pull/timeline.tsx";
import { StandingApproval } from "../task/standing-approval.tsx";

async function view({ services, caller, ref, query, isRefresh }: PageRequest): Promise<View> {
  const [repository, pull, change, fix, status, approval] = await Promise.all([
    getRepository(services, caller, ref),
    getPull(services, caller, ref),
    getPullDiff(services, caller, { ...ref, query, isRefresh }),
    findLastFixComment(services, caller, ref),
    getPullStatus(services, caller, ref),
    getStandingApproval(services, caller, ref),
  ]);
  const { findings, findingsPage, task, diff } = change;
  const here = pullPath(ref, ref.number);
  const isOpen = pull.state === "open";
  const address = (more: Query) => withQuery(here, { ...findingsQuery(findingsPage.number), ...more });
  const scope = {
    pull: ref,
    mayAct: mayWrite(repository) && isOpen,
    blockOn: change.blockOn,
    activeFixes: status.activeFixes,
    place: { file: query.file, from: diff.from },
    address,
  };
  const showing = { scope, highlight: pageHighlighter(), from: diff.from };
  const files = await Promise.all(diff.files.map((file) => changedFile(file, findings, showing)));
  const isShown = (finding: Finding) =>
    diff.outside.includes(finding) || diff.files.some(({ path }) => path === finding.path);

  const side = (
    <>
      <FindingList {...{ findings, findingsPage, scope, isShown }} task={task?.number} />
      {pull.body && (
        <Card title="Description" id="description">
          <Markdown text={pull.body} />
        </Card>
      )}
      <div class="actions">
        {scope.mayAct && (
          <FoldedForm name="review" about={{ with: "instructions" }} label="Review with instructions">
            <Field
              name="instructions"
              kind="area"
              label="Instructions"
              hint="What this one review should look at in particular."
              required
            />
            <Submit>Start the review</Submit>
          </FoldedForm>
        )}
        {isOpen && repository.permission === "admin" && status.check?.conclusion !== "success" && (
          <FoldedForm name="override" label="Override the check" seen={{ sha: pull.head.sha }}>
            <AskIfChanged
              subject="head"
              version={pull.head.sha}
              warning={`The page showed another commit at first. You would pass the check on ${shortSha(pull.head.sha)}.`}
            />
            <Field name="reason" label="Reason" hint="The check passes on this commit, under your name." required />
            <Submit>Override</Submit>
          </FoldedForm>
        )}
        {repository.forge === "git" && (mayWrite(repository) || pull.user.login === caller.user.login) && (
          <EditPull pull={pull} />
        )}
      </div>
      <Timeline
        pull={ref}
        entries={status.timeline}
        allAt={query.timeline ? undefined : address({ timeline: "all" })}
      />
    </>
  );
  const onForge = pullOnForge(repository, pull.number);
  const under = (
    <>
      <Badge state={isOpen && pull.draft ? "draft" : stateOf(pull)} /> <code>{pull.head.ref}</code> into{" "}
      <code>{pull.base.ref}</code> · opened by {pull.user.login} · at {shortSha(pull.head.sha)} ·{" "}
      {pluralize(diff.total, "file")} · <a href="#timeline">Timeline</a>
    </>
  );
  const body = (
    <div id="pull">
      <Heading
        title={
          <>
            {pull.title} <span class="muted">#{pull.number}</span>
          </>
        }
        under={under}
      >
        {onForge && (
          <a class="button" href={onForge.url}>
            Open on {onForge.title}
          </a>
        )}
        {scope.mayAct && <Button name="review" label="Request agent review" />}
      </Heading>
      <Columns side={side}>
        <CheckCard
          repository={ref}
          status={status}
          isOpen={isOpen}
          review={change.review}
          findings={findings}
          allSkippedAt={query.skipped ? undefined : `${here}?skipped=all`}
        />
        {isOpen && <StandingApproval approval={approval} mayWithdraw={scope.mayAct} />}
        <ActiveFixes repository={ref} fixes={status.activeFixes} />
        {fix && (
          <Card title="Latest fix" id="latest-fix">
            <Markdown text={fix} />
          </Card>
        )}
        {diff.problem && <p class="notice bad">The diff cannot be shown. {diff.problem}</p>}
        {diff.outside.length > 0 && (
          <Card title="Findings outside the diff" id="outside">
            {diff.outside.map((finding) => (
              <FindingCard finding={finding} scope={scope} />
            ))}
          </Card>
        )}
        {(query.file || diff.part > 1) && <a href={address({})}>Back to the first files</a>}
        <div class="stack" id="files">
          {files}
          {diff.left > 0 && (
            <a class="button" data-more="files" href={address({ part: diff.part + 1 })}>
              Show more files ({whole(diff.left)} left)
            </a>
          )}
        </div>
      </Columns>
    </div>
  );
  return { title: `${pull.title} #${pull.number}`, body, repository };
}

const setState =
  (state: string) =>
  async ({ services, caller, ref, query: { file, from } }: PageRequest, { id = "", reason }: Fields) => {
    const finding = await changeFinding(services, caller, { ...ref, id, body: { state, reason } });
    return goTo(findingPath(ref, finding.id, { file, from }));
  };

async function review(request: PageRequest, body: Fields) {
  const { services, caller, ref } = request;
  const override = await findOverrideAtStake(services, caller, ref);
  if (override) {
    const consequences = <p>{overrideWarning(override)} The check may then fail again.</p>;
    confirmFirst(request, { title: "Review it again?", consequences, confirm: "Review it" });
  }
  return startReview(services, caller, { ...ref, body });
}

export const pullPage: Page = {
  path: "/:owner/:repo/pull/:number",
  view,
  actions: {
    ...editActions,
    review,
    override: ({ services, caller, ref }, body) => override(services, caller, { ...ref, body }),
    withdrawApproval: ({ services, caller, ref }) => withdrawApproval(services, caller, ref),
    dismiss: setState("dismissed"),
    reopen: setState("open"),
  },
};
