import { readFile } from "node:fs/promises";
import { decodeText } from "../../domain/diff/text.ts";
import { messageOf, UserError } from "../../domain/errors.ts";
import { type Prices, pricesSchema } from "../../domain/spend/prices.ts";

export async function readPrices(file: string): Promise<Prices> {
  let json: unknown;
  try {
    json = JSON.parse(decodeText(await readFile(file))?.text ?? "");
  } catch (error) {
    const form = '{"MODEL": {"input": 3, "output": 15}}';
    const reason = messageOf(error).replace(/\s+/g, " ");
    throw new UserError(`--prices ${file} cannot be read (${reason}). Give a JSON file such as ${form}.`);
  }
  const parsed = pricesSchema.safeParse(json);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues
    .slice(0, 3)
    .map(({ path, message }) => `${path.join(".") || "the file"} ${message}`);
  throw new UserError(`--prices ${file}: ${problems.join("; ")}.`);
}
