import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../domain/errors.ts";
import { parseVerdicts } from "../../domain/review/verification.ts";
import { Clock } from "./clock.ts";
import { Conversation } from "./conversation.ts";
import { betterOf, type Draft, readDraft } from "./drafts.ts";
import { repairRequest, systemPrompt, wrapUpRequest } from "./instructions.ts";
import { Model, type Reply } from "./model.ts";
import { ModelFailure } from "./model-failure.ts";
import { contextWindowOf, MIN_CAP, Planner } from "./planner.ts";
import { report } from "./report.ts";
import type { Settings } from "./settings.ts";
import { Toolbox } from "./toolbox.ts";
import { Wallet } from "./wallet.ts";
import { wireBytes } from "./wire-bytes.ts";

/** A request's other fields: the model, the cap, cache marks and so on. */
const ENVELOPE_BYTES = 800;
const MAX_OVERFLOWS = 3;

/** Lets the model use tools until it answers, or until only an answer still fits. */
export class Agent {
  private readonly toolbox: Toolbox;
  private readonly conversation: Conversation;
  private readonly wallet: Wallet;
  private readonly planner: Planner;
  private readonly clock: Clock;
  private readonly model: Model;
  private mayCallTools = true;
  private overflows = 0;

  constructor(
    private readonly settings: Settings,
    task: string,
  ) {
    const system = systemPrompt(settings.job);
    this.toolbox = new Toolbox(settings.job, process.cwd());
    this.conversation = new Conversation(wireBytes(system) + this.toolbox.bytes + ENVELOPE_BYTES);
    this.conversation.addUser(task);
    this.wallet = new Wallet(settings.allowance, settings.rates);
    this.planner = new Planner(
      this.wallet,
      contextWindowOf(settings.model),
      settings.job !== "fix" && settings.job !== "answer",
    );
    this.clock = new Clock(settings.seconds);
    this.model = new Model(settings, {
      system,
      tools: this.toolbox.declarations(settings.api),
      cacheKey: createHash("sha256").update(task).digest("base64url"),
      onHeaders: (headers) => this.wallet.correct(headers),
    });
  }

  async run(): Promise<string> {
    const reply = await this.work();
    if (this.settings.job === "fix") {
      if (reply.cutOff || !reply.text.trim()) throw new Error("The model stopped before it finished the fix.");
      return reply.text;
    }
    if (this.settings.job === "answer") return reply.text;
    if (this.settings.job === "verify") {
      const problem = parseVerdicts(reply.text) ? null : 'It has no "verdicts" list.';
      return ((await this.repair({ problem, parsed: false })) ?? reply).text;
    }
    const first = readDraft(reply);
    const answer = betterOf(first, await this.repair(first));
    if (!answer.trim()) throw new Error("The model gave an empty answer.");
    return answer;
  }

  private async work(): Promise<Reply> {
    for (;;) {
      const reply = await this.ask();
      if (reply.calls.length === 0) return reply;
      const room = this.planner.toolRoom(this.conversation.bytes);
      this.conversation.addResults(await this.toolbox.run(reply.calls, room, this.clock));
    }
  }

  private async repair({ problem, parsed }: Pick<Draft, "problem" | "parsed">): Promise<Draft | null> {
    if (problem === null) return null;
    this.mayCallTools = false;
    this.conversation.addUser(repairRequest(problem));
    if (this.finalCap() < MIN_CAP || (parsed && !this.clock.hasTimeForAnswer)) return null;
    report(`asking for the answer again: ${problem}`);
    try {
      return readDraft(await this.ask());
    } catch (error) {
      if (!parsed) throw error;
      report(messageOf(error));
      return null;
    }
  }

  /** Plans each try afresh, since a failed one uses up budget and time too. */
  private async ask(): Promise<Reply> {
    for (let retries = 0; ; retries++) {
      try {
        return await this.send(this.nextCap());
      } catch (error) {
        if (!(error instanceof ModelFailure)) throw error;
        if (error.wasFree) this.wallet.settle({ input: 0, cacheRead: 0, output: 0 });
        const canGoOn = this.finalCap() >= MIN_CAP && (await this.recover(error, retries));
        if (!canGoOn) throw error;
      }
    }
  }

  private async send(cap: number): Promise<Reply> {
    const { conversation, mayCallTools } = this;
    const { bytes, messages } = conversation;
    this.wallet.book({ bytes, cap });
    const reply = await this.clock.time(() => this.model.ask({ messages, cap, mayCallTools }));
    if (reply.use) this.wallet.settle(reply.use);
    else this.wallet.settleUnreported({ bytes, cap });
    conversation.addAssistant(reply.parts);
    if (reply.use) this.planner.measure(conversation.bytes, reply.use.input + reply.use.output);
    return reply;
  }

  private nextCap(): number {
    const mayWork = this.mayCallTools && this.clock.hasTimeForTurn;
    const cap = mayWork ? this.planner.workingCap(this.conversation.bytes) : null;
    if (cap !== null) return cap;
    this.wrapUp();
    // When even the least does not fit, the proxy's refusal tells the user which limit to raise.
    return Math.max(MIN_CAP, this.finalCap());
  }

  /** Gives up tool results if that is the only way to afford an answer. */
  private finalCap(): number {
    for (;;) {
      const cap = this.planner.finalCap(this.conversation.bytes);
      if (cap >= 4 * MIN_CAP || !this.conversation.dropResults(1)) return cap;
    }
  }

  private wrapUp(): void {
    if (!this.mayCallTools) return;
    this.mayCallTools = false;
    this.conversation.addUser(wrapUpRequest(this.settings.job));
    report("wrapping up: only the answer still fits");
  }

  /** Prepares another try. False when there should be none. */
  private async recover(failure: ModelFailure, retries: number): Promise<boolean> {
    if (failure.kind === "too-long") return this.shrink();
    if (failure.kind === "wrong-cap-field" && this.model.capField === "max_tokens") {
      this.model.capField = "max_completion_tokens";
      return this.settings.api === "chat";
    }
    const seconds = failure.waitAfter(retries);
    if (seconds === null || seconds >= this.clock.secondsLeft) return false;
    report(`retrying in ${seconds.toFixed(1)} s: ${failure.message}`);
    await sleep(seconds * 1000);
    return true;
  }

  private shrink(): boolean {
    this.overflows += 1;
    if (this.overflows > MAX_OVERFLOWS) return false;
    this.planner.lowerCap();
    if (this.conversation.dropResults(this.conversation.bytes / 3)) this.wrapUp();
    return true;
  }
}
