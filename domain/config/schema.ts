import { z } from "zod";

const text = (most: number) =>
  z.string("must be text").trim().min(1, "must not be empty").max(most, `must be at most ${most} characters`);
// Such a glob matches nothing, and as a filter would leave every file out of review.
const glob = text(300)
  .refine((value) => !/^[“”‘’„`]/.test(value), "must be in straight quotes")
  .refine((value) => !/\\[\w*.]/.test(value), "must have / between folders, not \\");
const listOf = <T extends z.ZodType>(item: T, most: number) =>
  z.array(item, "must be a list").max(most, `must have at most ${most} entries`);
const mode = z.enum(["off", "warning", "error"], "must be off, warning or error");
const textCheck = z.strictObject({ mode: mode.default("warning"), requirements: text(2000).optional() });

export const configSchema = z
  .strictObject({
    path_filters: listOf(glob, 200)
      .default([])
      .describe("Globs. One that starts with ! leaves files out; with any other, only matching files are reviewed."),
    path_instructions: listOf(z.strictObject({ path: glob, instructions: text(20_000) }), 100)
      .default([])
      .describe("Instructions for the files that match a glob."),
    min_severity: z
      .enum(["not_blocking", "blocking"], "must be blocking or not_blocking")
      .default("not_blocking")
      .describe("The least severity that is posted."),
    language: text(40).optional().describe("The language that reviews are written in, such as pt-BR or Japanese."),
    pre_merge_checks: z
      .strictObject({
        title: textCheck.optional(),
        description: textCheck.optional(),
        custom_checks: listOf(
          z.strictObject({ name: text(80), mode: mode.default("warning"), instructions: text(10_000) }),
          20,
        ).default([]),
      })
      .prefault({})
      .describe("Conditions in plain words. One in error mode fails the check unless it is met."),
    audit: z
      .strictObject({ parts: z.record(text(80), listOf(glob, 100)).default({}) })
      .prefault({})
      .describe("The named parts that an audit reads, each a list of globs."),
  })
  .meta({ title: "Assay configuration (.assay.yaml)" });

export type RepositoryConfig = z.infer<typeof configSchema>;

export const DEFAULT_CONFIG: RepositoryConfig = configSchema.parse({});

export function configJsonSchema(): object {
  return z.toJSONSchema(configSchema, { io: "input", target: "draft-7" });
}
