import type { BlockOn, Evidence } from "../../../domain/evidence/types.ts";
import { evidenceRemarks } from "../../../domain/findings/evidence-text.ts";
import { type Finding, locationOf } from "../../../domain/findings/types.ts";
import { showControls } from "../../../domain/markdown/characters.ts";
import type { TimelineRun } from "../../../domain/pull/timeline.ts";
import { shortSha } from "../../../domain/wording.ts";
import type { NumberedRef } from "../../access.ts";
import { Badge, toneOf } from "../parts/basics.tsx";
import { Field, FoldedForm, Submit } from "../parts/form.tsx";
import { InlineMarkdown, Markdown } from "../parts/markdown.tsx";
import { pullPath, repositoryPath, taskPath, withQuery } from "../paths.ts";
import { Proof } from "./proof.tsx";
import { Suggestion } from "./suggestion.tsx";

export type Query = Parameters<typeof withQuery>[1];

export interface PullScope {
  pull: NumberedRef;
  mayAct: boolean;
  blockOn: BlockOn | undefined;
  activeFixes: TimelineRun[];
  /** The lines that are shown, where the page shows one file alone. */
  place: Query;
  /** The URL of another part of the diff, with the same page of findings. */
  address(query: Query): string;
}

export function FindingBadge({
  finding: { state, severity, evidence },
}: {
  finding: Pick<Finding, "state" | "severity"> & { evidence?: Pick<Evidence, "status"> | null };
}) {
  return (
    <>
      <Badge state={state === "open" ? severity : state} />{" "}
      {state === "open" && evidence && <Badge state={evidence.status} />}
    </>
  );
}

type Place = Pick<Finding, "path" | "line"> & { startLine?: number | null; start_line?: number | null };

export const placeOf = ({ path, line, start_line, startLine = start_line }: Place) =>
  showControls(locationOf({ path, line, startLine }));

/** An address that shows the finding, on whichever page of the diff it is. */
export const findingPath = (pull: NumberedRef, id: string, query: Query = {}) =>
  `${withQuery(pullPath(pull, pull.number), { ...query, finding: id })}#${id}`;

function Actions({ finding: { id, state }, scope }: { finding: Finding; scope: PullScope }) {
  const { pull, place, activeFixes } = scope;
  // Posts to a page that shows the finding, so that a refused form is sure to be shown again.
  const form = { about: { id }, action: findingPath(pull, id, place) };
  if (state === "dismissed") {
    return (
      <FoldedForm name="reopen" label="Reopen" {...form}>
        <Field name="reason" label="Why is it a problem after all?" hint="Optional." />
        <Submit>Reopen {id}</Submit>
      </FoldedForm>
    );
  }
  const fixing = activeFixes.find(({ fix }) => fix?.findings.includes(id));
  return (
    <>
      {fixing && (
        <a class="button" href={taskPath(pull, fixing.task)}>
          {fixing.state === "waiting" ? "A patch waits" : "Being fixed"} in task {fixing.task}
        </a>
      )}
      <a
        class={fixing ? "button" : "button primary"}
        href={withQuery(`${repositoryPath(pull)}/tasks/new`, { pull: pull.number, finding: id })}
      >
        Fix it
      </a>
      <FoldedForm name="dismiss" label="Dismiss" {...form}>
        <Field name="reason" label="Why is this not a problem?" hint="Optional." />
        <Submit>Dismiss {id}</Submit>
      </FoldedForm>
    </>
  );
}

export function FindingCard({ finding, scope }: { finding: Finding; scope: PullScope }) {
  const { id, state, severity, title, body, verified, evidence, fixedIn, dismissals = [] } = finding;
  const remarks = evidenceRemarks(finding, state === "open" ? scope.blockOn : undefined);
  return (
    <details
      class={`finding ${state} ${state === "open" ? toneOf(severity) : "plain"}`}
      id={id}
      open={state === "open"}
    >
      <summary>
        <FindingBadge finding={finding} />
        {verified === false && <Badge state="unverified" />}
        <strong>
          <InlineMarkdown text={title} />
        </strong>
        <span class="muted">
          {id} · {placeOf(finding)}
        </span>
        {fixedIn && <span class="outcome">Fixed in {shortSha(fixedIn)}</span>}
        {dismissals.map(({ by, reason }) => (
          <span class="outcome">
            Dismissed by {by}
            {reason && `: ${reason}`}
          </span>
        ))}
      </summary>
      <Markdown text={body} />
      {verified === false && <p class="muted">The second check gave no verdict on this finding.</p>}
      {remarks.length > 0 && <p class="muted">{remarks.join(" ")}</p>}
      <Suggestion finding={finding} />
      {evidence && <Proof evidence={evidence} />}
      {scope.mayAct && state !== "fixed" && (
        <div class="actions">
          <Actions finding={finding} scope={scope} />
        </div>
      )}
    </details>
  );
}
