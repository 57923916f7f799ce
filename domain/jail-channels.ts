import { Duplex } from "node:stream";

/** A frame is a type, a channel's number, a 32-bit length and that many bytes. */
const TYPES = ["open", "data", "credit", "end", "close"] as const;
type FrameType = (typeof TYPES)[number];

const HEADER_BYTES = 9;
const MAX_PAYLOAD_BYTES = 64 * 1024;
/** The flow-control window: how much a channel may have sent that its reader has not taken yet. */
const WINDOW_BYTES = 256 * 1024;
/** Charged for each frame besides its bytes, so that a window cannot hold a great many tiny ones. */
const FRAME_COST = 4096;
/** The clone, the output, and 256 connections to the proxy. */
const MAX_CHANNELS = 258;
const NOTHING = Buffer.alloc(0);

export function encodeChannelFrame(type: FrameType, channel: number, payload: Buffer = NOTHING): Buffer {
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt8(TYPES.indexOf(type));
  header.writeUInt32BE(channel, 1);
  header.writeUInt32BE(payload.length, 5);
  return Buffer.concat([header, payload]);
}

class Channel extends Duplex {
  readonly #send: (type: FrameType, payload?: Buffer) => void;
  #inFlight = 0;
  #unread = 0;
  #writing: { rest: Buffer; done(): void } | undefined;
  #peer: "open" | "ended" | "closed" = "open";

  constructor(send: (type: FrameType, payload?: Buffer) => void) {
    // Credit is given only once all that came has been read.
    super({ readableHighWaterMark: 1 });
    this.#send = send;
  }

  accept(type: FrameType, payload: Buffer): void {
    if (this.destroyed) return;
    if (type === "data") {
      this.#unread += payload.length + FRAME_COST;
      if (this.#peer !== "open" || this.#unread > WINDOW_BYTES) throw new Error("data came that there was no room for");
      this.push(Buffer.from(payload));
    } else if (type === "credit") {
      this.#inFlight -= payload.readUInt32BE();
      if (this.#inFlight < 0) throw new Error("credit came for data that was never sent");
    } else if (this.#peer !== "closed") {
      if (this.#peer === "open") this.push(null);
      this.#peer = type === "end" ? "ended" : "closed";
      if (type === "close" && this.readableEnded) this.destroy();
      else if (type === "close") this.once("end", () => this.destroy());
    }
    this.#flush();
  }

  override _read(): void {
    if (this.#unread === 0) return;
    const credit = Buffer.alloc(4);
    credit.writeUInt32BE(this.#unread);
    this.#unread = 0;
    this.#send("credit", credit);
  }

  override _write(rest: Buffer, _encoding: string, done: () => void): void {
    this.#writing = { rest, done };
    this.#flush();
  }

  override _final(done: () => void): void {
    this.#send("end");
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    if (this.#peer !== "closed") this.#send("close");
    done(error);
  }

  #flush(): void {
    const writing = this.#writing;
    if (!writing) return;
    while (writing.rest.length > 0 && this.#peer !== "closed") {
      const piece = writing.rest.subarray(0, MAX_PAYLOAD_BYTES - FRAME_COST);
      if (this.#inFlight + piece.length + FRAME_COST > WINDOW_BYTES) return;
      this.#inFlight += piece.length + FRAME_COST;
      writing.rest = writing.rest.subarray(piece.length);
      this.#send("data", piece);
    }
    this.#writing = undefined;
    writing.done();
  }
}

/**
 * Many two-way streams over one, each with back-pressure of its own. Only one end opens channels.
 * The other end is not trusted: whatever it sends, what is held for it stays bounded. node:http2 cannot promise that:
 * its window counts only bytes, and each unread byte can pin the whole chunk that it arrived in.
 */
export class Multiplexer {
  readonly #channels = new Map<number, Channel>();
  readonly #send: (frame: Buffer) => void;
  readonly #onOpen: (purpose: string, channel: Duplex) => void;
  #pending: Buffer = NOTHING;
  #opened = 0;

  constructor(send: (frame: Buffer) => void, onOpen: (purpose: string, channel: Duplex) => void = () => {}) {
    this.#send = send;
    this.#onOpen = onOpen;
  }

  open(purpose: string): Duplex {
    this.#send(encodeChannelFrame("open", ++this.#opened, Buffer.from(purpose)));
    return this.#add(this.#opened);
  }

  /** Throws when the other end breaks the rules. */
  receive(chunk: Buffer): void {
    this.#pending = Buffer.concat([this.#pending, chunk]);
    while (this.#pending.length >= HEADER_BYTES) {
      const frame = this.#pending;
      const type = TYPES[frame.readUInt8()];
      const end = HEADER_BYTES + frame.readUInt32BE(5);
      if (!type || end > HEADER_BYTES + MAX_PAYLOAD_BYTES) throw new Error("a frame is malformed");
      if (frame.length < end) return;
      this.#pending = frame.subarray(end);
      this.#take(type, frame.readUInt32BE(1), frame.subarray(HEADER_BYTES, end));
    }
  }

  close(): void {
    for (const channel of this.#channels.values()) channel.destroy();
  }

  #take(type: FrameType, id: number, payload: Buffer): void {
    if (type !== "open") this.#channels.get(id)?.accept(type, payload);
    else if (this.#channels.has(id)) throw new Error("a channel was opened twice");
    else if (this.#channels.size >= MAX_CHANNELS) this.#send(encodeChannelFrame("close", id));
    else this.#onOpen(payload.toString(), this.#add(id));
  }

  #add(id: number): Channel {
    const channel = new Channel((type, payload) => this.#send(encodeChannelFrame(type, id, payload)));
    this.#channels.set(id, channel);
    return channel.on("close", () => this.#channels.delete(id)).on("error", () => {});
  }
}
