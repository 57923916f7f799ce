import type { ModelMessage } from "ai";
import { messageOf } from "../../domain/errors.ts";
import { logProgress } from "../log-progress.ts";

/** Raise it when a saved state or message changes its shape, so that a newer worker starts afresh. */
const FORMAT = 1;

/** One checkpoint. It holds only the messages after the first `kept`, so that all entries together are about one conversation long. */
interface Entry<State> {
  format: number;
  key: string;
  kept: number;
  messages: ModelMessage[];
  state: State;
}

/** Keeps the conversation with the worker, so that another jail can go on with it if this one is lost. */
export class Checkpoints<State> {
  private savedMessages: string[] = [];

  /** A checkpoint is used only by an agent with the same `key`. */
  constructor(
    private readonly url: URL,
    private readonly key: string,
  ) {}

  /** The latest checkpoint of an earlier jail, or null. */
  async load(): Promise<{ messages: ModelMessage[]; state: State } | null> {
    const entries: Entry<State>[] = JSON.parse(await this.request({}));
    const latest = entries.at(-1);
    if (latest?.format !== FORMAT || latest.key !== this.key) return null;
    const messages: ModelMessage[] = [];
    for (const entry of entries) messages.splice(entry.kept, Infinity, ...entry.messages);
    this.savedMessages = messages.map((message) => JSON.stringify(message));
    return { messages, state: latest.state };
  }

  /** Never rejects: the work can go on without it, and the next checkpoint includes what this one missed. */
  async save(messages: ModelMessage[], state: State): Promise<void> {
    const texts = messages.map((message) => JSON.stringify(message));
    const changed = texts.findIndex((text, index) => text !== this.savedMessages[index]);
    const kept = changed < 0 ? texts.length : changed;
    const entry: Entry<State> = { format: FORMAT, key: this.key, kept, messages: messages.slice(kept), state };
    try {
      await this.request({ method: "POST", body: JSON.stringify(entry) });
      this.savedMessages = texts;
    } catch (error) {
      logProgress(messageOf(error));
    }
  }

  private async request(init: RequestInit): Promise<string> {
    const response = await fetch(this.url, init);
    const text = await response.text();
    if (!response.ok) throw new Error(`The worker answered ${response.status} to a request about checkpoints.`);
    return text;
  }
}
