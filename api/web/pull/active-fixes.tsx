import type { TimelineRun } from "../../../domain/pull/timeline.ts";
import type { RepositoryRef } from "../../access.ts";
import { Badge, Card, Entry, Rows, Time } from "../parts/basics.tsx";
import { taskPath } from "../paths.ts";

const DOING: Record<string, string> = {
  queued: "waits for its turn",
  running: "is running",
  waiting: "waits for approval",
};

export function ActiveFixes({ repository, fixes }: { repository: RepositoryRef; fixes: TimelineRun[] }) {
  if (fixes.length === 0) return null;
  return (
    <Card title="Fixes under way" id="active-fixes">
      <Rows items={fixes}>
        {({ task, fix, state, requestedBy, createdAt }) => (
          <>
            <Entry
              title={`A fix ${fix?.findings.length ? `of ${fix.findings.join(", ")} ` : ""}${DOING[state]}`}
              href={taskPath(repository, task)}
            >
              Task {task} · {requestedBy ?? "autofix"} · <Time at={createdAt.toISOString()} />
            </Entry>
            <Badge state={state} />
          </>
        )}
      </Rows>
    </Card>
  );
}
