import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import { deserialize, serialize } from "node:v8";
import type { Report } from "../../../domain/report.ts";
import type { Progress } from "../../progress.ts";
import type { ModelAccess } from "../model-access.ts";
import type { PreparedChange } from "../prepare-change.ts";

/** The descriptors that a keeper is started with: its folder, locked, and the connection to its first command. */
export const FOLDER_FD = 3;
export const FIRST_COMMAND_FD = 4;

/** Through the open folder, since a socket's path may have only 107 bytes. */
export const socketIn = (folderFd: number) => `/proc/self/fd/${folderFd}/socket`;

/** One command's review. Its objects arrive without their classes. */
export interface Job {
  change: PreparedChange & ModelAccess;
  env: NodeJS.ProcessEnv;
  cwd: string;
  idleSeconds: number;
}

export type ToKeeper = { job: Job } | { cancel: true };

export type Outcome = { report: Report } | { error: string; isUserError: boolean };

/** A keeper that is free says its identity first. One that is busy hangs up. */
export type FromKeeper = { identity: string } | { call: keyof Progress; args: unknown[] } | Outcome;

/** Messages over a socket, one to a line. */
export class Channel<In, Out> {
  private readonly lines: AsyncIterator<string>;

  constructor(readonly socket: Socket) {
    const lines = createInterface({ input: socket }).on("error", () => {});
    this.lines = lines[Symbol.asyncIterator]();
    socket.on("close", () => lines.close()).on("error", () => {});
  }

  /** Resolves once the message is out, or cannot be sent. */
  send(message: Out): Promise<unknown> {
    return new Promise((resolve) => this.socket.write(`${serialize(message).toString("base64")}\n`, resolve));
  }

  /** Null once the other end is gone, which may be in the middle of a message. */
  async receive(): Promise<In | null> {
    try {
      const { value, done } = await this.lines.next();
      return done ? null : deserialize(Buffer.from(value, "base64"));
    } catch {
      return null;
    }
  }
}
