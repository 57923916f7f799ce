import { setFindingState } from "../../app/pulls/finding-state.ts";
import type { Services } from "../../app/services.ts";
import type { Finding } from "../../domain/findings/types.ts";
import { listFindings } from "../../infra/db/findings.ts";
import type { PullTarget } from "../../infra/db/pulls.ts";
import type { CommandRow } from "../../infra/db/schema/hosted.ts";

const ids = (findings: Finding[]) => findings.map(({ id }) => id).join(", ");

/** Returns no reply in the finding's own thread, since the dismissal posts one there. */
export async function dismiss(
  services: Services,
  target: PullTarget,
  { by }: CommandRow,
  { finding, reason, inThread }: { finding: string | null; reason: string; inThread: Finding | undefined },
): Promise<string | null> {
  const id = finding ?? inThread?.id;
  if (!id || reason === "") return "Name the finding and give a reason: `dismiss F1 REASON`.";
  await setFindingState(services, target, id, { state: "dismissed", reason, by });
  const isRepeat = inThread?.dismissals?.some((note) => note.by === by && note.reason === reason);
  return inThread?.id === id && !isRepeat ? null : `Dismissed ${id}.`;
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
