import { createHash } from "node:crypto";
import { fieldsOf, parseObject } from "../../domain/json.ts";

interface SavedAnswer {
  key: string;
  contentType: string;
  text: string;
}

/** For one part of a run. A later answer is not kept, and so is asked for again. */
const MAX_SAVED_CHARACTERS = 32_000_000;
const TOOL_RESULT = /^tool_result$|_call_output$/;

/**
 * The answers that an agent has paid for. When it is restarted and sends the same requests, it gets them again for
 * free. So it repeats its tool calls, and ends up where it was, with the same clone.
 */
export class AnswerReplay {
  /** The answers that this jail received, to be saved for the next. */
  readonly added: SavedAnswer[] = [];
  private readonly unused: SavedAnswer[];
  private size: number;

  constructor(saved: SavedAnswer[]) {
    this.unused = [...saved];
    this.size = saved.reduce((sum, { text }) => sum + text.length, 0);
  }

  take(key: string): SavedAnswer | undefined {
    const index = this.unused.findIndex((answer) => answer.key === key);
    return index < 0 ? undefined : this.unused.splice(index, 1)[0];
  }

  add(answer: SavedAnswer): void {
    this.size += answer.text.length;
    if (answer.text !== "" && this.size <= MAX_SAVED_CHARACTERS) this.added.push(answer);
  }
}

/** Leaves out what differs between two jails that do the same: ids, the output cap, and what tools printed, such as timings. */
export function replayKey(path: string, body: Uint8Array): string {
  const { model, stream, system, instructions, tools, messages, input } =
    parseObject(Buffer.from(body).toString()) ?? {};
  const asked = JSON.stringify([path, model, stream, system, instructions, tools, messages, input], (name, value) => {
    const { type, role } = fieldsOf(value);
    if (role === "tool" || (typeof type === "string" && TOOL_RESULT.test(type))) return "result";
    return name === "id" ? undefined : value;
  });
  return createHash("sha256").update(asked).digest("base64url");
}
