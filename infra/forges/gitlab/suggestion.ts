import type { InlineComment } from "../types.ts";
import { hasQuickAction } from "./quick-actions.ts";

/** GitLab shortens a longer reach silently, and would then replace the wrong lines. */
const MAX_LINES_ABOVE = 100;

/** The comment's body, with a fence that says how many lines above the anchor the suggestion replaces. */
export function bodyWithSuggestion({ body, plainBody, side, line, startLine }: InlineComment): string {
  const text = body.trimEnd();
  const fence = text.slice(text.lastIndexOf("\n") + 1);
  const opening = `${fence}suggestion`;
  const at = /^`{3,}$/.test(fence) ? `\n${text}`.lastIndexOf(`\n${opening}\n`) : -1;
  if (at < 0) return body;
  const code = text.slice(at + opening.length);
  const above = line - (startLine ?? line);
  if (side === "LEFT" || above > MAX_LINES_ABOVE || hasQuickAction(code)) return plainBody;
  return `${text.slice(0, at)}${opening}:-${above}+0${code}`;
}
