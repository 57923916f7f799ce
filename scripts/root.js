import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** Standard output is kept for a command's result. */
export function progress(line) {
  process.stderr.write(`${line}\n`);
}
