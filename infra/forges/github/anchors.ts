import { z } from "zod";
import type { InlineComment } from "../types.ts";
import { isWithinHunk } from "../within-hunk.ts";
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
  const fits = ({ path, side, startLine, line }: InlineComment) =>
    isWithinHunk(patches.get(path) ?? "", side, startLine ?? line, line);
  return comments.filter((comment) => !fits(comment)).map(({ key }) => key);
}
