import { z } from "zod";

export const inRepository = z.object({
  owner: z.string().describe("The repository's owner, as in OWNER/REPO"),
  repo: z.string().describe("The repository's name"),
});
export const onPull = inRepository.extend({ number: z.int().describe("The pull request's number") });
export const onTask = inRepository.extend({ number: z.int().describe("The task's number, not its pull request's") });

export const paging = {
  limit: z.int().min(1).max(100).default(30).describe("Items on a page"),
  cursor: z.string().optional().describe("The `next` of the previous page"),
};
