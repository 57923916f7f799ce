import { isActive } from "../../../domain/run.ts";
import { pluralize, shortSha } from "../../../domain/wording.ts";
import type { getRunDetails } from "../../use-cases/tasks.ts";
import { Card, dollars, Entry, Meter, type Parent, Rows, Time } from "../parts/basics.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { RunResult } from "../parts/run-result.tsx";
import { dollarTotal } from "../parts/spend.ts";
import { RunBadge, type RunView, type TaskView } from "../parts/task-rows.tsx";
import { withQuery } from "../paths.ts";

interface Props {
  run: RunView;
  details: Awaited<ReturnType<typeof getRunDetails>>;
}

export function RunSummary({ run, details, listsAllSkipped, children }: Props & { listsAllSkipped: boolean } & Parent) {
  const { result, isConcluded } = details;
  const allSkippedAt = listsAllSkipped ? undefined : withQuery("", { run: run.number, skipped: "all" });
  const text = run.report_markdown ?? run.summary;
  return (
    <Card title={`Run ${run.number}`} aside={<RunBadge run={run} />} id="summary">
      <p class="muted">
        {run.requested_by ? `Asked for by ${run.requested_by.login}` : "Started by Assay"} · commit{" "}
        {shortSha(run.head_sha)} · <Time at={run.created_at} />
      </p>
      {run.instructions && <blockquote class="typed">{run.instructions}</blockquote>}
      {children}
      {run.waiting_for && (
        <p class="notice">
          Waiting for {run.waiting_for.what}. {run.waiting_for.cause} The run will go on by itself.
        </p>
      )}
      {run.error && <p class="notice bad">{run.error}</p>}
      {run.kind === "audit" && run.state === "cancelled" && !isConcluded && (
        <p class="notice">The audit is stopping. What its models have answered will show here.</p>
      )}
      {text && <Markdown text={text} />}
      {result && <RunResult result={result} allSkippedAt={allSkippedAt} />}
    </Card>
  );
}

export function RunSpend({ run, details: { limits, workflowUrl } }: Props) {
  return (
    <Card title={`Spend of run ${run.number}`}>
      <Meter label="Requests" used={run.model_requests} max={limits.requests} />
      <Meter label="Tokens" used={run.tokens} max={limits.tokens} />
      <Meter label="Dollars" used={run.cost_usd} max={limits.usd} show={dollars} />
      {workflowUrl && <a href={workflowUrl}>Open the workflow in Temporal</a>}
    </Card>
  );
}

export function RunList({ task: { runs, spend } }: { task: TaskView }) {
  return (
    <Card title="Runs" id="runs">
      {runs.length > 1 && (
        <p>
          In all: <strong>{dollarTotal(spend)}</strong> · {pluralize(spend.model_requests, "request")} ·{" "}
          {pluralize(spend.tokens, "token")}
        </p>
      )}
      <Rows items={runs.toReversed()} empty="The first one is about to start.">
        {(run) => (
          <>
            <Entry title={`Run ${run.number}`} href={`?run=${run.number}`}>
              <Time at={run.created_at} /> · {run.cost_usd === null ? "no price" : dollars(run.cost_usd)}
            </Entry>
            <RunBadge run={run} />
          </>
        )}
      </Rows>
    </Card>
  );
}

export function Transcript({ run, details: { transcript } }: Props) {
  const { entries, earlier } = transcript;
  return (
    <Card
      title="Transcript"
      id="transcript"
      aside={earlier && <a href={withQuery("", { run: run.number, before: earlier })}>Earlier output</a>}
    >
      {entries.length === 0 && !isActive(run.state) ? (
        <p class="empty">The agent printed nothing.</p>
      ) : (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a box that scrolls must be within a keyboard's reach
        <pre class="transcript" tabIndex={0}>
          {entries.map((entry) => (
            <span class={entry.stream} id={`entry-${entry.id}`}>
              {entry.text}
            </span>
          ))}
        </pre>
      )}
    </Card>
  );
}
