import { mkdir, writeFile as write } from "node:fs/promises";
import { dirname, relative, resolve, sep } from "node:path";
import { z } from "zod";
import { decodeAs, decodeText, encodeAs, encodingOf } from "../../../domain/diff/text.ts";
import { loadFile } from "./read-file.ts";
import { defineTool } from "./tool.ts";

/** Catches edits that would never reach the patch. The jail, not this check, is what confines the agent. */
function inWorkingTree(path: string, root: string): string {
  const file = resolve(root, path);
  const [top] = relative(root, file).split(sep);
  if (top === ".." || top === ".git") throw new Error(`${path} is outside the working tree.`);
  return file;
}

function encode(text: string, encoding: string, path: string): Buffer {
  const bytes = encodeAs(text, encoding);
  if (bytes) return bytes;
  throw new Error(`${path} is encoded as ${encoding}, which lacks some of these characters. Use escapes or others.`);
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
    const { text, encoding } = decoded;
    const withCrlf = (lines: string) => lines.replace(/\r?\n/g, "\r\n");
    const usesCrlf = text.includes("\r\n") && text.includes(withCrlf(old_text));
    const [oldText, newText] = usesCrlf ? [withCrlf(old_text), withCrlf(new_text)] : [old_text, new_text];
    const at = text.indexOf(oldText);
    if (at < 0) throw new Error(`old_text is not in ${path}. Read the file and copy the text exactly.`);
    if (text.lastIndexOf(oldText) !== at)
      throw new Error(`old_text occurs more than once in ${path}. Add lines around it.`);
    const old = encode(oldText, encoding, path);
    // In Shift-JIS or UTF-16, the same bytes can also start in the middle of another character.
    const startsCharacter = (start: number) =>
      decodeAs(bytes.subarray(0, start + old.length), encoding).endsWith(oldText);
    let start = bytes.indexOf(old);
    while (start >= 0 && !startsCharacter(start)) start = bytes.indexOf(old, start + 1);
    if (start < 0) throw new Error(`old_text holds bytes of ${path} that are not text. Leave out ␀ and \ufffd.`);
    const replacement = encode(newText, encoding, path);
    await write(file, Buffer.concat([bytes.subarray(0, start), replacement, bytes.subarray(start + old.length)]));
    return `Edited ${path}.`;
  },
});

export const writeFile = defineTool({
  name: "write_file",
  description: "Create a file, or replace all of one.",
  input: z.object({ path: z.string().min(1), content: z.string() }),
  progress: ({ path }) => `write ${path}`,

  async run({ path, content }, context) {
    const file = inWorkingTree(path, context.root);
    const old = await loadFile(path, context).catch(() => Buffer.alloc(0));
    const encoding = encodingOf(old) ?? "utf-8";
    const mark = decodeAs(old, encoding).startsWith("\ufeff") && !content.startsWith("\ufeff") ? "\ufeff" : "";
    await mkdir(dirname(file), { recursive: true });
    await write(file, encode(mark + content, encoding, path));
    return `Wrote ${path}.`;
  },
});
