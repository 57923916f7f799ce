import { appendFileSync, existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { lastLines } from "../../infra/stack/supervise.ts";
import { signalGroup } from "../../infra/system/processes.ts";
import { processTree, startAssay } from "../support/command.ts";
import { DOCKER_MARK } from "./jails.ts";

const STOP_LIMIT_MS = 90_000;

/** `assay api` or `assay worker`, through all of its lives. */
export class AssayProcess {
  /** Each time that it ended unasked, or did not end well when asked. */
  readonly mishaps: string[] = [];
  private life: ReturnType<typeof startAssay> | null = null;
  private ended: Promise<unknown> = Promise.resolve();
  private wanted: "running" | "killed" | "stopped" = "running";

  constructor(
    private readonly role: "api" | "worker",
    private readonly env: Parameters<typeof startAssay>[1],
    private readonly program: string,
  ) {}

  get home(): string {
    return this.env.ASSAY_HOME;
  }

  async start(): Promise<void> {
    this.wanted = "running";
    this.life = startAssay([this.role], this.env, this.program);
    this.ended = this.life.ended.then(({ code, stderr }) => {
      appendFileSync(`${this.home}.log`, stderr);
      if (this.wanted === "running" || (this.wanted === "stopped" && code !== 0))
        this.mishaps.push(
          `assay ${this.role} should have ${this.wanted}, but exited with ${code}: ${lastLines(stderr)}`,
        );
    });
    await this.life.printed(/worker is running|Assay is at/);
  }

  get usesDocker(): boolean {
    return this.env.ASSAY_JAIL === "docker";
  }

  /** Whether this process is in one of its jails. A container's descend from the engine, which serves one worker. */
  hasJailed(pid: number): boolean {
    if (!this.life?.isRunning()) return false;
    return this.usesDocker ? existsSync(`/proc/${pid}/root${DOCKER_MARK}`) : processTree(this.life.pid).includes(pid);
  }

  /** With `group` its git commands die too, as in a container. Without, they are orphaned. */
  async kill({ group }: { group: boolean }): Promise<void> {
    if (this.life?.isRunning()) this.wanted = "killed";
    this.signal("SIGKILL", group);
    await this.ended;
  }

  async terminate(): Promise<void> {
    this.wanted = "stopped";
    this.signal("SIGTERM", false);
    const limit = setTimeout(() => this.signal("SIGKILL", true), STOP_LIMIT_MS);
    await this.ended;
    clearTimeout(limit);
  }

  async freeze(ms: number): Promise<void> {
    this.signal("SIGSTOP", true);
    await sleep(ms);
    this.signal("SIGCONT", true);
  }

  private signal(name: NodeJS.Signals, group: boolean): void {
    if (!this.life?.isRunning()) return;
    if (group) signalGroup(this.life.pid, name);
    else process.kill(this.life.pid, name);
  }
}
