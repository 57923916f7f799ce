import { readFile as read, stat } from "node:fs/promises";
import { posix, resolve } from "node:path";
import { z } from "zod";
import { hasNotebookName, linesWithoutOutputs } from "../../../domain/diff/notebook.ts";
import { decodeText } from "../../../domain/diff/text.ts";
import { fittingLines, HINT_BYTES } from "./clip.ts";
import { commitOf, git } from "./git.ts";
import { count, defineTool, revision, type ToolContext, words } from "./tool.ts";

const MAX_LINES = 2000;
const MAX_FILE_BYTES = 32 << 20;

function checkSize(path: string, bytes: number): void {
  if (bytes > MAX_FILE_BYTES) throw new Error(`${path} is too large to open. Use search, or run with sed.`);
}

export async function loadFile(path: string, context: ToolContext): Promise<Buffer> {
  const file = resolve(context.root, path);
  const entry = await stat(file).catch(() => null);
  if (!entry) throw new Error(`There is no file ${path}. Use list_files to find it.`);
  // Reading a pipe or a device might never end.
  if (!entry.isFile()) throw new Error(`${path} is not a regular file. For a folder, use list_files.`);
  checkSize(path, entry.size);
  return read(file);
}

async function loadBlob(path: string, revision: string, context: ToolContext): Promise<Buffer> {
  const name = `${await commitOf(revision, context)}:${posix.normalize(path)}`;
  const bytes = await git(["cat-file", "blob", name], context, MAX_FILE_BYTES);
  checkSize(path, bytes.length);
  return bytes;
}

export const readFile = defineTool({
  name: "read_file",
  description:
    "Read a file with line numbers, from the working tree or at a revision. Leaves out a notebook's outputs.",
  input: z.object({ path: z.string().min(1), start_line: count.optional(), end_line: count.optional(), revision }),

  progress({ path, start_line, end_line, revision }) {
    const range = start_line || end_line ? `:${start_line ?? 1}-${end_line ?? ""}` : "";
    return words("read", path + range, revision && `at ${revision}`);
  },

  async run({ path, start_line: start = 1, end_line: end = Infinity, revision }, context) {
    if (end < start) throw new Error("end_line is before start_line.");
    const bytes = revision ? await loadBlob(path, revision, context) : await loadFile(path, context);
    const decoded = decodeText(bytes);
    if (!decoded) return `${path} is a binary file of ${bytes.length} bytes.`;
    if (decoded.text === "") return `${path} is empty.`;

    const text = decoded.text.replace(/\r?\n$/, "");
    const lines = (hasNotebookName(path) && linesWithoutOutputs(text)) || text.split(/\r?\n/);
    if (start > lines.length) throw new Error(`${path} has only ${lines.length} lines.`);
    const wanted = lines.slice(start - 1, Math.min(end, start - 1 + MAX_LINES));
    const numbered = wanted.flatMap((line, index) => (line === null ? [] : `${start + index}\t${line}`));
    const shown = fittingLines(numbered, context.bytes - HINT_BYTES);
    const last =
      shown.length < numbered.length
        ? Number.parseInt(numbered[shown.length] ?? "", 10) - 1
        : start + wanted.length - 1;
    if (last < lines.length)
      shown.push(`[Lines ${start}-${last} of ${lines.length}. For more, use start_line ${last + 1}.]`);
    return shown.join("\n");
  },
});
