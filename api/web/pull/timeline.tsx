import { shorten, showControls } from "../../../domain/markdown/characters.ts";
import type { TimelineEntry } from "../../../domain/pull/timeline.ts";
import type { NumberedRef } from "../../access.ts";
import { Card, Time, toneOf, whole } from "../parts/basics.tsx";
import { taskPath } from "../paths.ts";
import { findingPath } from "./finding.tsx";

const LATEST = 25;
const MAX_TEXT = 2000;

interface Props {
  pull: NumberedRef;
  entries: TimelineEntry[];
  /** Where every entry is shown. Undefined if this is that page. */
  allAt: string | undefined;
}

export function Timeline({ pull, entries, allAt }: Props) {
  const hidden = allAt ? Math.max(0, entries.length - LATEST) : 0;
  return (
    <Card
      title="Timeline"
      id="timeline"
      aside={hidden > 0 && <a href={`${allAt}#timeline`}>Show {whole(hidden)} earlier</a>}
    >
      <ol class="timeline">
        {entries.slice(hidden).map(({ at, actor, text, reason, finding, task, conclusion }, index) => (
          <li id={`event-${hidden + index}`} class={toneOf(conclusion ?? "")}>
            <p>
              {actor && <strong>{actor}</strong>} {showControls(shorten(text, MAX_TEXT))}
            </p>
            {reason && <blockquote>{shorten(reason, MAX_TEXT)}</blockquote>}
            <p class="muted">
              <Time at={at.toISOString()} /> {finding && <a href={findingPath(pull, finding)}>Show {finding}</a>}
              {task && <a href={taskPath(pull, task)}>Task {task}</a>}
            </p>
          </li>
        ))}
      </ol>
    </Card>
  );
}
