import { shortSha } from "../../../domain/wording.ts";
import type { getRunDetails } from "../../use-cases/tasks.ts";
import { Badge, Card, dollars, Entry, Meter, Rows, Time } from "../parts/basics.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { RunResult } from "../parts/run-result.tsx";
import type { TaskView } from "../parts/task-rows.tsx";
import { withQuery } from "../paths.ts";

interface Props {
  run: TaskView["runs"][number];
  details: Awaited<ReturnType<typeof getRunDetails>>;
}

export function RunSummary({ run, details: { result }, listsAllSkipped }: Props & { listsAllSkipped: boolean }) {
  const allSkippedAt = listsAllSkipped ? undefined : withQuery("", { run: run.number, skipped: "all" });
  const text = run.report_markdown ?? run.summary;
  return (
    <Card title={`Run ${run.number}`} aside={<Badge state={run.state} />}>
      <p class="muted">
        {run.requested_by ? `Asked for by ${run.requested_by.login}` : "Started by Assay"} · commit{" "}
        {shortSha(run.head_sha)} · <Time at={run.created_at} />
      </p>
      {run.instructions && <blockquote>{run.instructions}</blockquote>}
      {run.waiting_for && (
        <p class="notice">
          Waiting for {run.waiting_for.what}. {run.waiting_for.cause} The run will go on by itself.
        </p>
      )}
      {run.error && <p class="notice bad">{run.error}</p>}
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

export function RunList({ runs }: Pick<TaskView, "runs">) {
  return (
    <Card title="Runs">
      <Rows items={runs.toReversed()} empty="The first one is about to start.">
        {({ number, state, created_at }) => (
          <>
            <Entry title={`Run ${number}`} href={`?run=${number}`}>
              <Time at={created_at} />
            </Entry>
            <Badge state={state} />
          </>
        )}
      </Rows>
    </Card>
  );
}

/** `streamPath` is given while the run may still print more. */
export function Transcript({ run, details: { transcript }, streamPath }: Props & { streamPath: string | undefined }) {
  const { entries, earlier } = transcript;
  const stream = streamPath && withQuery(streamPath, { after: entries.at(-1)?.id });
  return (
    <Card
      title="Transcript"
      aside={earlier && <a href={withQuery("", { run: run.number, before: earlier })}>Earlier output</a>}
    >
      {entries.length === 0 && !stream ? (
        <p class="empty">The agent printed nothing.</p>
      ) : (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a box that scrolls must be within a keyboard's reach
        <pre class="transcript" tabIndex={0} data-run={run.number} data-stream={stream}>
          {entries.map((entry) => (
            <span class={entry.stream}>{entry.text}</span>
          ))}
        </pre>
      )}
    </Card>
  );
}
