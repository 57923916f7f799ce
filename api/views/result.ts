import { z } from "zod";

const areaView = z.object({ name: z.string(), files: z.array(z.string()), change: z.string() });
const checkView = z.object({ name: z.string(), mode: z.string(), passed: z.boolean().nullable(), reason: z.string() });
const refutedView = z.object({
  path: z.string(),
  line: z.int(),
  severity: z.enum(["blocking", "not_blocking"]),
  title: z.string(),
  body: z.string(),
  reason: z.string(),
});

/** What a posted review produced besides its findings. Shown only when one task is read. */
export const resultView = z.object({
  walkthrough: z.object({ areas: z.array(areaView), diagram: z.string().nullable(), effort: z.number().nullable() }),
  pre_merge_checks: z.array(checkView),
  refuted: z.array(refutedView),
  notes: z.array(z.string()),
});
