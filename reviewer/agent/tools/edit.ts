import { mkdir, writeFile as write } from "node:fs/promises";
import { dirname, relative, resolve, sep } from "node:path";
import { z } from "zod";
import { type DecodedText, decodeText } from "../../../domain/diff/text.ts";
import { loadFile } from "./files.ts";
import { defineTool } from "./tool.ts";

/** Catches edits that would never reach the patch. The jail, not this check, is what confines the agent. */
function inWorkingTree(path: string, root: string): string {
  const file = resolve(root, path);
  const [top] = relative(root, file).split(sep);
  if (top === ".." || top === ".git") throw new Error(`${path} is outside the working tree.`);
  return file;
}

function encode(text: string, encoding: DecodedText["encoding"]): Buffer {
  if (encoding === "utf-8") return Buffer.from(text);
  const bytes = Buffer.from(text, "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}

export const editFile = defineTool({
  name: "edit_file",
  description: "Replace text that occurs exactly once in a file. Leave out read_file's line numbers.",
  input: z.object({ path: z.string().min(1), old_text: z.string().min(1), new_text: z.string() }),
  progress: ({ path }) => `edit ${path}`,

  async run({ path, old_text, new_text }, context) {
    const file = inWorkingTree(path, context.root);
    const bytes = await loadFile(path, context);
    const decoded = decodeText(bytes);
    if (!decoded) throw new Error(`${path} is a binary file.`);

    // Splicing bytes keeps the rest of the file as it was, whatever its encoding. read_file hides carriage returns.
    const withCrlf = (text: string) => text.replace(/\r?\n/g, "\r\n");
    const usesCrlf = decoded.text.includes("\r\n") && decoded.text.includes(withCrlf(old_text));
    const inFileForm = (text: string) => encode(usesCrlf ? withCrlf(text) : text, decoded.encoding);
    const old = inFileForm(old_text);
    const start = bytes.indexOf(old);
    if (start < 0) throw new Error(`old_text is not in ${path}. Read the file and copy the text exactly.`);
    if (bytes.lastIndexOf(old) !== start)
      throw new Error(`old_text occurs more than once in ${path}. Add lines around it.`);
    await write(
      file,
      Buffer.concat([bytes.subarray(0, start), inFileForm(new_text), bytes.subarray(start + old.length)]),
    );
    return `Edited ${path}.`;
  },
});

export const writeFile = defineTool({
  name: "write_file",
  description: "Create a file, or replace all of one.",
  input: z.object({ path: z.string().min(1), content: z.string() }),
  progress: ({ path }) => `write ${path}`,

  async run({ path, content }, { root }) {
    const file = inWorkingTree(path, root);
    await mkdir(dirname(file), { recursive: true });
    await write(file, content);
    return `Wrote ${path}.`;
  },
});
