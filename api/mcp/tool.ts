import { z } from "zod";
import type { Services } from "../../app/services.ts";
import type { Caller } from "../access.ts";
import { parse, type WithBody, type WithQuery } from "../input.ts";
import type { ToolDescription } from "./tool-server.ts";

export interface Tool<Input extends z.ZodObject = z.ZodObject, Given = unknown> extends ToolDescription<Input> {
  run(services: Services, caller: Caller, given: Given): Promise<object>;
}

/** MCP's defaults are `destructiveHint` and `openWorldHint`, so each tool states its own. */
export const READS = { readOnlyHint: true, openWorldHint: false };
export const CHANGES = { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: false };
export const SPENDS = { ...CHANGES, idempotentHint: false, openWorldHint: true };

/**
 * The use case gets the arguments as its path's parameters, its query and its body alike.
 * A misspelt argument is refused, since leaving one out can widen what a tool does.
 */
export function tool<Input extends z.ZodObject>(definition: Tool<Input, z.output<Input> & WithQuery & WithBody>): Tool {
  const input = definition.input.strict();
  function run(services: Services, caller: Caller, given: unknown) {
    const parsed = parse(input, given) as z.output<Input>;
    return definition.run(services, caller, { ...parsed, query: parsed, body: parsed });
  }
  return { ...definition, input, run };
}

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
