import type { AssistantModelMessage, ModelMessage, ToolResultPart } from "ai";
import { wireBytes } from "./tools/clip.ts";

export type AssistantParts = Exclude<AssistantModelMessage["content"], string>;

const DROPPED = { type: "text", value: "[Dropped: there was no room for this output.]" } as const;

/** The messages so far. They only grow, which keeps the provider's cache valid, unless results have to be dropped. */
export class Conversation {
  messages: ModelMessage[] = [];

  /**
   * `fixedBytes` covers what every request carries besides the messages. `bindsThinking` is for Claude, which refuses
   * a thinking block once anything before it has changed.
   */
  constructor(
    private readonly fixedBytes: number,
    private readonly bindsThinking: boolean,
  ) {}

  /** No less than the size of the request that would carry it. */
  get bytes(): number {
    return this.fixedBytes + wireBytes(this.messages);
  }

  /** Whether a call of this tool has been answered. */
  hasUsed(toolName: string): boolean {
    return this.messages.some(
      ({ role, content }) =>
        role === "tool" && content.some((part) => part.type === "tool-result" && part.toolName === toolName),
    );
  }

  /** The input of each call of this tool, oldest first. */
  inputsOf(toolName: string): unknown[] {
    return this.messages.flatMap(({ role, content }) =>
      role === "assistant" && typeof content !== "string"
        ? content.flatMap((part) => (part.type === "tool-call" && part.toolName === toolName ? [part.input] : []))
        : [],
    );
  }

  addUser(text: string): void {
    this.messages.push({ role: "user", content: [{ type: "text", text }] });
  }

  /** Providers refuse blank text, and reasoning that nothing follows. */
  addAssistant(parts: AssistantParts): void {
    const content = parts.filter((part) => part.type !== "text" || part.text.trim() !== "");
    while (content.at(-1)?.type === "reasoning") content.pop();
    this.messages.push({ role: "assistant", content: content.length > 0 ? content : "(no answer)" });
  }

  addResults(content: ToolResultPart[]): void {
    this.messages.push({ role: "tool", content });
  }

  /** Empties tool results, newest first, until `bytes` are freed. False when there was nothing to drop. */
  dropResults(bytes: number): boolean {
    let freed = 0;
    for (const [index, message] of [...this.messages.entries()].reverse()) {
      if (message.role !== "tool") continue;
      for (const result of message.content.toReversed()) {
        if (freed >= bytes) return true;
        if (result.type !== "tool-result") continue;
        const saving = wireBytes(result.output) - wireBytes(DROPPED);
        if (saving <= 0) continue;
        result.output = DROPPED;
        freed += saving;
        if (this.bindsThinking) this.dropThinkingAfter(index);
      }
    }
    return freed > 0;
  }

  private dropThinkingAfter(index: number): void {
    for (const message of this.messages.slice(index)) {
      if (message.role !== "assistant" || typeof message.content === "string") continue;
      message.content = message.content.filter((part) => part.type !== "reasoning");
    }
  }
}
