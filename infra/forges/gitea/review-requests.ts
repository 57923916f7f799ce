import { z } from "zod";
import type { ReviewRequest } from "../types.ts";
import type { Repo } from "./client.ts";
import { listTouchedPulls, wholeSeconds } from "./recent-comments.ts";
import { Id, Time, User } from "./shapes.ts";

const Entry = z.object({
  id: Id,
  type: z.string(),
  user: User.nullable(),
  assignee: User.nullable(),
  removed_assignee: z.boolean(),
  created_at: Time,
});

export async function listReviewRequestsSince(repo: Repo, time: Date): Promise<ReviewRequest[]> {
  const since = wholeSeconds(time);
  const requests: ReviewRequest[] = [];
  for (const number of await listTouchedPulls(repo, since)) {
    // Asked for no page, Gitea gives the whole timeline. Its pages are counted wrongly.
    const route = `${repo.path}/issues/${number}/timeline?${new URLSearchParams({ since })}`;
    for (const entry of (await repo.client.get(route, Entry.array().nullable())) ?? []) {
      const { id, type, user, assignee, removed_assignee, created_at } = entry;
      if (type !== "review_request" || removed_assignee || !user || !assignee) continue;
      requests.push({ id, number, sender: user, reviewers: [assignee.login], createdAt: new Date(created_at) });
    }
  }
  return requests;
}
