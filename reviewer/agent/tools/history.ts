import { z } from "zod";
import { keepStart } from "./clip.ts";
import { commitOf, git, pathspec } from "./git.ts";
import { count, defineTool, revision, words } from "./tool.ts";

const LOG_LENGTH = 40;

/** Each action's git command, and the advice for when its output is cut. */
const ACTIONS = {
  log: {
    args: ["log", `--max-count=${LOG_LENGTH}`, "--format=%h %as %an: %s"],
    hint: "Give a path, or an older revision.",
  },
  blame: { args: ["blame", "--date=short"], hint: "Give start_line and end_line." },
  show: { args: ["show", "--stat", "--patch"], hint: "Give a path." },
};

export const history = defineTool({
  name: "history",
  description: `log: the last ${LOG_LENGTH} commits up to a revision. blame: the commit behind each line of a file. show: one commit with its patch. The revision is HEAD by default.`,
  input: z.object({
    action: z.enum(["log", "blame", "show"]),
    path: z.string().optional(),
    revision,
    start_line: count.optional().describe("For blame"),
    end_line: count.optional(),
  }),
  progress: ({ action, revision, path }) => words(action, revision, path),

  async run({ action, path, revision, start_line = 1, end_line }, context) {
    if (action === "blame" && !path) throw new Error("blame needs a path.");
    const range = action === "blame" ? [`-L${start_line},${end_line ?? ""}`] : [];
    const commit = await commitOf(revision || "HEAD", context);
    const output = await git([...ACTIONS[action].args, ...range, commit, ...pathspec(path)], context);
    return keepStart(output.toString(), context.bytes, ACTIONS[action].hint) || "Nothing found.";
  },
});
