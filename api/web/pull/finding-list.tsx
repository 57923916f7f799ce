import type { Finding } from "../../../domain/findings/types.ts";
import { pluralize } from "../../../domain/wording.ts";
import { Card, Entry, Rows, whole } from "../parts/basics.tsx";
import { InlineMarkdown } from "../parts/markdown.tsx";
import { repositoryPath, taskPath, withQuery } from "../paths.ts";
import { FindingBadge, findingPath, type PullScope, placeOf } from "./finding.tsx";

export const findingsQuery = (number: number) => ({ findings: number > 1 ? number : undefined });

interface Props {
  findings: Finding[];
  findingsPage: { number: number; last: number; total: number };
  scope: PullScope;
  /** Whether the finding's card is on this page. */
  isShown(finding: Finding): boolean;
  /** The number of the review's task. */
  task: number | undefined;
}

export function FindingList({ findings, findingsPage: { number, last, total }, scope, isShown, task }: Props) {
  const { pull, mayAct, address } = scope;
  const fixAll = mayAct && findings.some(({ state }) => state === "open") && (
    <a href={withQuery(`${repositoryPath(pull)}/tasks/new`, { pull: pull.number })}>Fix all</a>
  );
  return (
    <Card title="Findings" id="findings" aside={fixAll}>
      {last > 1 && (
        <p class="notice warn">
          This page shows {whole(findings.length)} of {pluralize(total, "finding")}, reproduced and blocking ones first.{" "}
          {number > 1 && <a href={address(findingsQuery(number - 1))}>Previous findings</a>}{" "}
          {number < last && <a href={address(findingsQuery(number + 1))}>Next findings</a>}
        </p>
      )}
      <Rows items={findings} empty="Nothing has been found.">
        {(finding) => (
          <Entry
            title={<InlineMarkdown text={finding.title} />}
            href={isShown(finding) ? `#${finding.id}` : findingPath(pull, finding.id)}
          >
            <FindingBadge finding={finding} /> {placeOf(finding)}
          </Entry>
        )}
      </Rows>
      {task && <a href={taskPath(pull, task)}>Runs, spend and transcript</a>}
    </Card>
  );
}
