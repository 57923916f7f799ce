import type { TextOptions } from "./text.ts";

/** How text should look on standard output. */
export function terminalOptions(): TextOptions {
  const { stdout, env } = process;
  const color =
    !env.NO_COLOR && (Boolean(env.FORCE_COLOR && env.FORCE_COLOR !== "0") || (stdout.isTTY && env.TERM !== "dumb"));
  return { color: Boolean(color), width: Math.min(stdout.columns || 100, 120) };
}
