import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { z } from "zod";
import { messageOf, UserError } from "../../domain/errors.ts";

const path = z
  .string()
  .refine(
    (text) => text.split("/").every((part) => !/^(\.{0,2}|\.git)$/i.test(part)),
    "must be a path inside the repository",
  );
const line = z.int().positive();
const bug = z
  .strictObject({ path, line, end_line: line.optional(), what: z.string().optional() })
  .refine(({ line, end_line = line }) => end_line >= line, "end_line must not be before line");
const common = { name: z.string().min(1), bugs: z.array(bug) };
const files = z.record(path, z.string().nullable());
const written = z.strictObject({ ...common, title: z.string().min(1), before: files.default({}), after: files });
const committed = z.strictObject({ ...common, repository: z.string(), base: z.string(), head: z.string() });
const manifest = z.strictObject({ labels: z.string().optional(), cases: z.array(z.looseObject({})).min(1) });

export type Bug = z.infer<typeof bug>;
export type WrittenCase = z.infer<typeof written>;
export type Case = WrittenCase | z.infer<typeof committed>;

/** YAML or JSON. `{{token}}` in a file becomes a made-up credential, so that the manifest need hold none. */
export function readManifest(file: string): { labels?: string; cases: Case[] } {
  const token = ["ghp", "wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"].join("_");
  function valid<T>(schema: z.ZodType<T>, value: unknown, where: string): T {
    const parsed = schema.safeParse(value);
    if (!parsed.success) throw new UserError(`${where} is wrong:\n${z.prettifyError(parsed.error)}`);
    return parsed.data;
  }
  let given: unknown;
  try {
    given = parse(readFileSync(file, "utf8").replaceAll("{{token}}", token));
  } catch (error) {
    throw new UserError(`The manifest ${file} cannot be read: ${messageOf(error)}`);
  }
  const { labels, cases } = valid(manifest, given, file);
  return {
    labels,
    cases: cases.map((each, index) =>
      valid<Case>("repository" in each ? committed : written, each, `Case ${index + 1} of ${file}`),
    ),
  };
}
