import { keyOf, withMarker } from "../comment-body.ts";
import { ensureOnce } from "../ensure-once.ts";
import type { Repo } from "./client.ts";
import { Comment } from "./shapes.ts";

/** This and `removeComment` reach inline comments too. */
export function editComment({ client, path }: Repo, id: string, body: string): Promise<unknown> {
  return client.send("PATCH", `${path}/issues/comments/${id}`, { body });
}

export function removeComment({ client, path }: Repo, id: string): Promise<unknown> {
  return client.send("DELETE", `${path}/issues/comments/${id}`);
}

export async function ensureComment(repo: Repo, number: number, key: string, text: string): Promise<void> {
  const { client } = repo;
  const login = await client.login();
  const path = `${repo.path}/issues/${number}/comments`;
  const body = withMarker(text, key);
  const kept = await ensureOnce({
    async find() {
      // This list is never paged.
      const comments = await client.get(path, Comment.array());
      return comments.filter((comment) => comment.user.login === login && keyOf(comment.body) === key);
    },
    create: () => client.send("POST", path, { body }),
    remove: ({ id }) => removeComment(repo, id),
  });
  if (kept.body !== body) await editComment(repo, kept.id, body);
}
