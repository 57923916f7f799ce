import type { Duplex } from "node:stream";
import { logProgress } from "../log-progress.ts";
import { errorResult, READY, readMessages, sendMessage, type ToolCall } from "./tool-protocol.ts";
import { HINT_BYTES, keepStart, wireBytes } from "./tools/clip.ts";

const MAX_MESSAGE_LENGTH = 256 * 1024;
/** How long past a call's own time limit the server has to answer. */
const GRACE_SECONDS = 10;
const LOST =
  "A command ended or stalled the process that runs your tools, so this call has no result. Your next call gets a fresh clone, without what earlier commands wrote.";

/**
 * The agent's end of the tools socket. For each connection the host starts a jail with a fresh clone.
 * The change's code runs beside the server there, so nothing that the server sends is trusted.
 */
export class ToolClient {
  private server?: { connection: Duplex; nextMessage(): Promise<unknown> };

  constructor(private readonly connect: () => Duplex) {}

  /** Rejects only when no server can be had, since an agent without its tools must not answer. */
  async call(call: ToolCall): Promise<string> {
    this.server ??= await this.start();
    const { connection, nextMessage } = this.server;
    const timer = setTimeout(() => connection.destroy(), (call.seconds + GRACE_SECONDS) * 1000);
    sendMessage(connection, call);
    const result = await nextMessage();
    clearTimeout(timer);
    if (typeof result === "string") {
      return wireBytes(result) > call.bytes + HINT_BYTES ? keepStart(result, call.bytes, "") : result;
    }
    connection.destroy();
    logProgress("a command ended or stalled the tools' jail");
    // Connecting now has the host end the old jail at once, and with it a fix whose edits were there.
    this.server = await this.start();
    return errorResult(LOST, Infinity);
  }

  private async start() {
    const connection = this.connect().on("error", () => {});
    const messages = readMessages(connection, MAX_MESSAGE_LENGTH);
    /** Undefined when the connection ends or carries anything but a message. */
    const nextMessage = async () => (await messages.next().catch(() => undefined))?.value;
    if ((await nextMessage()) !== READY) throw new Error("The jail for the agent's tools did not start.");
    return { connection, nextMessage };
  }
}
