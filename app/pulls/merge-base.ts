import type { Pull } from "../../infra/db/schema/pulls.ts";
import { mirrorOf } from "../../infra/git/mirror.ts";
import type { Remote } from "../../infra/git/remote.ts";
import type { Services } from "../services.ts";

type Tips = Pick<Pull, "headSha" | "baseSha">;

/** Fetches the tips into this machine's mirror, unless they are the ones whose merge base is known. */
export async function mergeBaseOf(
  { config }: Services,
  source: { id: string; remote(): Promise<Remote> },
  tips: Tips,
  known?: Pull,
): Promise<string | null> {
  if (known?.mergeBase && known.headSha === tips.headSha && known.baseSha === tips.baseSha) return known.mergeBase;
  const mirror = mirrorOf(config.home, source.id);
  await mirror.ensureCommits([tips.headSha, tips.baseSha], source.remote);
  return mirror.findMergeBase(tips.baseSha, tips.headSha);
}
