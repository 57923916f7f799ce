import { findUnquoted } from "../../domain/findings/thinking.ts";
import type { AgentRole } from "../../domain/jail-protocol.ts";
import { parseVerdicts } from "../../domain/review/verification.ts";
import { givesFindings, readDraft } from "./drafts.ts";

/** A reply that is neither a tool call nor an attempt at the answer. The model is asked to go on, not for a repair. */
export interface NonAnswer {
  problem: string;
  /** Whole text that only lacks the JSON. */
  isProse: boolean;
}

/** How model families spell a tool call, which reaches the text when a server has no parser for it. */
const WRITTEN_CALL = new RegExp(
  [
    String.raw`<function=\w|<invoke name=|to=functions\.\w`,
    String.raw`(?:<[|｜]?(?:\w+:)?(?:tool[_▁](?:call|use)|function_call|python_tag)[\w▁]*[|｜]?>|\[TOOL_(?:CALLS|REQUEST)\])\s*[\w.:]*\s*[<[({]`,
    "```tool_(?:code|call)",
    String.raw`\{\s*"(?:name|tool|tool_name|function|action)"\s*:\s*"[\w.]+"\s*,\s*"(?:arguments|args|parameters|input|action_input)"\s*:`,
    String.raw`(?:^|\n)\[?(?:<(?:read|edit|write|list)_files?>|(?:read|edit|write|list)_files?\()`,
  ].join("|"),
);

const OUT_OF_ROOM = { problem: "It reached the output cap before it answered.", isProse: false };

/** Null when the reply is an attempt at the answer. The model's thinking must be removed from `text` first. */
export function nonAnswerOf(job: AgentRole, reply: { text: string; cutOff: boolean }): NonAnswer | null {
  const { text, cutOff } = reply;
  if (text.trim() === "") return cutOff ? OUT_OF_ROOM : { problem: "Its reply was empty.", isProse: false };
  if (findUnquoted(text, WRITTEN_CALL).length > 0) {
    return { problem: "It wrote a tool call as text, which runs nothing.", isProse: false };
  }
  const draft = givesFindings(job) ? readDraft(reply) : null;
  if (draft && draft.attempted > 0) return null;
  // With no tag to show it, this may be thinking that holds a draft.
  if (cutOff) return OUT_OF_ROOM;
  if (draft?.problem) return { problem: draft.problem, isProse: true };
  return job === "verify" && !parseVerdicts(text) ? { problem: 'It has no "verdicts" list.', isProse: true } : null;
}
