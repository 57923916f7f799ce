import type { BlockOn, Evidence } from "../../../domain/evidence/types.ts";
import { evidenceRemarks, isSuggestionTested } from "../../../domain/findings/evidence-text.ts";
import { type Finding, locationOf } from "../../../domain/findings/types.ts";
import { showControls } from "../../../domain/markdown/characters.ts";
import type { NumberedRef } from "../../access.ts";
import { Badge, toneOf } from "../parts/basics.tsx";
import { Button, Field, FoldedForm, Submit } from "../parts/form.tsx";
import { InlineMarkdown, Markdown } from "../parts/markdown.tsx";
import { repositoryPath, withQuery } from "../paths.ts";
import { Proof } from "./proof.tsx";

export type Query = Parameters<typeof withQuery>[1];

export interface PullScope {
  pull: NumberedRef;
  mayAct: boolean;
  blockOn: BlockOn | undefined;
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
      <Badge state={{ open: severity, fixed: "resolved", dismissed: "dismissed" }[state]} />{" "}
      {state === "open" && evidence && <Badge state={evidence.status} />}
    </>
  );
}

export const placeOf = ({ path, line }: Pick<Finding, "path" | "line">) => showControls(locationOf({ path, line }));

function Actions({ finding: { id, state, path }, scope: { pull, address } }: { finding: Finding; scope: PullScope }) {
  // Posts to the page of the finding's file, so that a refused form is sure to be shown again.
  const form = { about: { id }, action: address({ file: path }) };
  if (state === "dismissed") return <Button name="reopen" label="Reopen" {...form} />;
  return (
    <>
      <a
        class="button primary"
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
  const { id, state, severity, title, body, suggestion, verified, evidence } = finding;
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
      </summary>
      <Markdown text={body} />
      {verified === false && <p class="muted">The second check gave no verdict on this finding.</p>}
      {remarks.length > 0 && <p class="muted">{remarks.join(" ")}</p>}
      {suggestion !== null && (
        <figure class="suggestion">
          <figcaption class="muted">
            Suggested change {isSuggestionTested(finding) && <Badge state="tested" />}
          </figcaption>
          <pre>{suggestion || "(remove these lines)"}</pre>
        </figure>
      )}
      {evidence && <Proof evidence={evidence} />}
      {scope.mayAct && state !== "fixed" && (
        <div class="actions">
          <Actions finding={finding} scope={scope} />
        </div>
      )}
    </details>
  );
}
