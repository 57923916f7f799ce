import { z } from "zod";
import type { InlineComment } from "../hosted.ts";
import type { Client } from "./client.ts";
import { Text } from "./shapes.ts";

const Files = z.array(z.object({ filename: z.string(), patch: Text }));

/**
 * The keys of the comments that lie outside the hunks as GitHub shows them.
 * One such comment fails a whole review, and the error does not say which it was.
 */
export async function outsideHunks(client: Client, number: number, comments: InlineComment[]): Promise<string[]> {
  const route = "GET /repos/{owner}/{repo}/pulls/{pull_number}/files";
  const files = await client.list(route, { pull_number: number }, Files);
  const patches = new Map(files.map((file) => [file.filename, file.patch]));
  return comments.filter((comment) => !fits(comment, patches.get(comment.path) ?? "")).map(({ key }) => key);
}

function fits({ side, line, startLine }: InlineComment, patch: string): boolean {
  const header = side === "LEFT" ? /(?:^|\n)@@ -(\d+)(?:,(\d+))? /g : /(?:^|\n)@@ \S+ \+(\d+)(?:,(\d+))? /g;
  const first = startLine ?? line;
  return [...patch.matchAll(header)].some(
    ([, start, count = "1"]) => Number(start) <= first && first <= line && line < Number(start) + Number(count),
  );
}
