import { and, eq, isNull } from "drizzle-orm";
import { setFindingState } from "../../app/pulls/finding-state.ts";
import type { Services } from "../../app/services.ts";
import type { Finding } from "../../domain/findings/types.ts";
import type { Db } from "../../infra/db/database.ts";
import { listFindings } from "../../infra/db/findings.ts";
import type { PullTarget } from "../../infra/db/pulls.ts";
import type { CommandRow } from "../../infra/db/schema/hosted.ts";
import { comments } from "../../infra/db/schema/postings.ts";

const ids = (findings: Finding[]) => findings.map(({ id }) => id).join(", ");

export async function findingOfThread(db: Db, pullId: string, threadId: string | null): Promise<Finding | undefined> {
  if (threadId === null) return undefined;
  const [root] = await db
    .select()
    .from(comments)
    .where(and(eq(comments.pullId, pullId), eq(comments.threadId, threadId), isNull(comments.inReplyTo)));
  return root && (await listFindings(db, pullId)).find(({ commentId }) => commentId === root.id);
}

/** In the finding's own thread, the dismissal's reply is the only one. */
export async function dismiss(
  services: Services,
  target: PullTarget,
  { by }: CommandRow,
  { finding, reason, inThread }: { finding: string | null; reason: string; inThread: Finding | undefined },
): Promise<string | null> {
  const id = finding ?? inThread?.id;
  if (!id || reason === "") return "Name the finding and give a reason: `dismiss F1 REASON`.";
  await setFindingState(services, target, id, { state: "dismissed", reason, by });
  return inThread?.id === id && inThread.state === "open" ? null : `Dismissed ${id}.`;
}

/** Dismisses those that are not blocking: the thread's finding, or else all. */
export async function resolve(
  services: Services,
  target: PullTarget,
  { by }: CommandRow,
  inThread: Finding | undefined,
): Promise<string | null> {
  const chosen = inThread ? [inThread] : await listFindings(services.db, target.pull.id);
  const open = chosen.filter(({ state }) => state === "open");
  const blocking = open.filter(({ severity }) => severity === "blocking");
  const others = open.filter((finding) => !blocking.includes(finding));
  for (const { id } of others) await setFindingState(services, target, id, { state: "dismissed", reason: null, by });
  if (open.length === 0) return "Nothing is open.";
  const parts = [
    others.length > 0 && !inThread && `Dismissed ${ids(others)}.`,
    blocking[0] && `Still blocking: ${ids(blocking)}. That takes a fix, or \`dismiss ${blocking[0].id} REASON\`.`,
  ];
  return parts.filter(Boolean).join(" ") || null;
}
