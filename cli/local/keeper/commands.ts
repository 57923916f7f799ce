import { rmSync } from "node:fs";
import { createServer, Socket } from "node:net";
import {
  Channel,
  FIRST_COMMAND_FD,
  FOLDER_FD,
  type FromKeeper,
  type Job,
  type Outcome,
  socketIn,
  type ToKeeper,
} from "./protocol.ts";
import { processIdentity } from "./settings.ts";

/** A keeper's end of the socket. It serves one command at a time, and lends it this process's environment and folder. */
export class Commands {
  private current: Channel<ToKeeper, FromKeeper> | undefined;
  private onJob: ((job: Job | null) => void) | undefined;
  private readonly identity = processIdentity();
  private readonly ownEnvironment = { ...process.env };

  /** `ending` is aborted when a command is cancelled, since nothing that served it may stay. */
  constructor(private readonly ending: AbortController) {
    const removeSocket = () => rmSync(socketIn(FOLDER_FD), { force: true });
    // We hold the folder's lock, so a socket in it is a dead keeper's.
    removeSocket();
    process.on("exit", removeSocket);
    createServer((socket) => void this.accept(socket)).listen(socketIn(FOLDER_FD));
    ending.signal.addEventListener("abort", () => this.onJob?.(null));
  }

  first(): Promise<Job | null> {
    const job = this.next(undefined);
    void this.accept(new Socket({ fd: FIRST_COMMAND_FD }));
    return job;
  }

  /** Null if no command comes in time. */
  async next(seconds: number | undefined): Promise<Job | null> {
    const timer = seconds && setTimeout(() => this.current || this.onJob?.(null), seconds * 1000);
    const job = await new Promise<Job | null>((resolve) => {
      this.onJob = resolve;
    });
    this.onJob = undefined;
    clearTimeout(timer);
    if (job) adopt(job.env, job.cwd);
    return job;
  }

  async tell(message: FromKeeper): Promise<void> {
    await this.current?.send(message);
  }

  /** Lets the command go. */
  finish(outcome: Outcome): void {
    adopt(this.ownEnvironment, "/");
    void this.tell(outcome);
    this.current?.socket.end();
    this.current = undefined;
  }

  private async accept(socket: Socket): Promise<void> {
    if (this.current || !this.onJob) return void socket.destroy();
    const command = new Channel<ToKeeper, FromKeeper>(socket);
    this.current = command;
    void command.send({ identity: this.identity });
    for (let message = await command.receive(); message; message = await command.receive()) {
      if ("job" in message) this.onJob?.(message.job);
      else this.ending.abort();
    }
    // It was killed, or wants another build. Exiting ends the proxy at once, and the jails and the servers with it.
    if (this.current === command) process.exit();
  }
}

/** Changes made here do not show in /proc/PID/environ. */
function adopt(env: NodeJS.ProcessEnv, cwd: string): void {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.chdir(cwd);
}
