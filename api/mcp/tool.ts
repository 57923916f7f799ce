import type { ToolAnnotations } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import type { Services } from "../../app/services.ts";
import type { Caller } from "../access.ts";
import { parse } from "../input.ts";

interface Description<Input> {
  title: string;
  description: string;
  input: Input;
  annotations: ToolAnnotations;
}

export interface Tool extends Description<z.ZodObject> {
  name: string;
  run(services: Services, caller: Caller, given: unknown): Promise<object>;
}

/** MCP's defaults are `destructiveHint` and `openWorldHint`, so each tool states its own. */
export const READS = { readOnlyHint: true, openWorldHint: false };
export const CHANGES = { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: false };
export const SPENDS = { ...CHANGES, idempotentHint: false, openWorldHint: true };

/** A misspelt argument is refused, since leaving one out can widen what a tool does. */
export function tool<Input extends z.ZodObject>(
  name: string,
  description: Description<Input>,
  run: (services: Services, caller: Caller, input: z.output<Input>) => Promise<object>,
): Tool {
  const input = description.input.strict();
  return {
    ...description,
    name,
    input,
    run: (services, caller, given) => run(services, caller, parse(input, given) as z.output<Input>),
  };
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
