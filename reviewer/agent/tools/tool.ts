import type { JSONSchema7 } from "ai";
import { z } from "zod";
import { isObject } from "../../../domain/spend/json.ts";

export interface ToolContext {
  /** The root of the clone. */
  root: string;
  /** The most that the result may add to a request. */
  bytes: number;
  seconds: number;
  report(line: string): void;
}

export interface Tool {
  name: string;
  description: string;
  schema: JSONSchema7;
  call(input: unknown, context: ToolContext): Promise<string>;
}

interface ToolDefinition<Input> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  progress(input: Input): string;
  run(input: Input, context: ToolContext): Promise<string>;
}

/** Small models often send numbers as strings. */
export const count = z.coerce.number().int().min(1).max(999_999_999);
export const revision = z.string().optional().describe("A commit or branch, such as base");

export const words = (...parts: (string | undefined)[]) => parts.filter(Boolean).join(" ");

export function defineTool<Input>({ name, description, input, progress, run }: ToolDefinition<Input>): Tool {
  const { $schema: _, ...schema } = z.toJSONSchema(input, { target: "draft-7" });
  return {
    name,
    description,
    schema: schema as JSONSchema7,
    async call(given, context) {
      const parsed = input.safeParse(withoutNulls(given));
      context.report(parsed.success ? progress(parsed.data) : `${name} (invalid input)`);
      if (!parsed.success) throw new Error(`Invalid input for ${name}.\n${z.prettifyError(parsed.error)}`);
      return run(parsed.data, context);
    },
  };
}

/** Models send null for an argument that they mean to leave out. */
function withoutNulls(input: unknown): unknown {
  return isObject(input) ? Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null)) : input;
}
