import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../domain/errors.ts";
import { TRIALS_PATH } from "../../domain/evidence/trial.ts";
import { withoutThinking } from "../../domain/findings/thinking.ts";
import { CHECKPOINTS_PATH } from "../../domain/jail-protocol.ts";
import type { FailureKind } from "../../domain/upstream/failure-kind.ts";
import { logProgress } from "../log-progress.ts";
import { BudgetTracker } from "./budget-tracker.ts";
import { Checkpoints } from "./checkpoints.ts";
import { Clock } from "./clock.ts";
import { Conversation } from "./conversation.ts";
import {
  betterOf,
  type Draft,
  finishedIn,
  finishedVerdicts,
  givesFindings,
  readDraft,
  withCoverage,
  withTriedProofs,
} from "./drafts.ts";
import {
  DIFF_ONLY_REQUEST,
  FRESH_CLONE_NOTE,
  goOnRequest,
  REFUSED_CALL,
  repairRequest,
  systemPrompt,
  WRAP_UP_REQUESTS,
} from "./instructions.ts";
import { Model, type ModelRequest, type Reply } from "./model.ts";
import { ModelFailure } from "./model-failure.ts";
import { type NonAnswer, nonAnswerOf } from "./non-answer.ts";
import { MIN_CAP, Planner } from "./planner.ts";
import { ProofTool, TRY_PROOF } from "./proof-tool.ts";
import type { Settings } from "./settings.ts";
import { Toolbox } from "./toolbox.ts";
import { wireBytes } from "./tools/clip.ts";
import { TruncationCheck } from "./truncation.ts";

/** A request's other fields: the model, the cap, cache marks and so on. */
const ENVELOPE_BYTES = 800;
const MAX_OVERFLOWS = 3;
/** How many replies in a row may be neither a tool call nor an answer. */
const MAX_NON_ANSWERS = 3;
/** A run that may make no more requests than this has none to spare for tools. */
const MAX_DIFF_ONLY_REQUESTS = 2;

type Turn = Pick<Reply, "text" | "calls" | "cutOff">;

interface Progress {
  /** Tools run only in the first stage. */
  stage: "working" | "diff-only" | "wrapping-up" | "repairing";
  /** Set once the model has called a tool after it was told to answer. */
  hasCalledTooLate: boolean;
  nonAnswers: number;
  /** How often the conversation was too long for the model. */
  overflows: number;
}

/** What a checkpoint holds beside the messages. It is taken when a reply has come and nothing has been done about it. */
interface SavedState {
  reply: Turn;
  progress: Progress;
  planner: Planner["state"];
  truncation: TruncationCheck["state"];
  reportsUsage: boolean;
  trials?: ProofTool["results"];
}

/** Lets the model use tools until it answers, or until only an answer still fits. */
export class Agent {
  private readonly proofTool: ProofTool | null;
  private readonly toolbox: Toolbox;
  private readonly conversation: Conversation;
  private readonly budget: BudgetTracker;
  private readonly planner: Planner;
  private readonly clock: Clock;
  private readonly model: Model;
  private readonly truncation = new TruncationCheck();
  private readonly isClaude: boolean;
  private readonly isDiffOnly: boolean;
  private readonly checkpoints: Checkpoints<SavedState> | null;
  private progress: Progress = { stage: "working", hasCalledTooLate: false, nonAnswers: 0, overflows: 0 };

  constructor(
    private readonly settings: Settings,
    task: string,
  ) {
    this.isDiffOnly = givesFindings(settings.job) && settings.runRequests <= MAX_DIFF_ONLY_REQUESTS;
    this.isClaude = settings.api === "messages" || settings.model.includes("claude");
    const system = systemPrompt(settings.job, settings.canTryProofs);
    this.proofTool = settings.canTryProofs ? new ProofTool(new URL(TRIALS_PATH, settings.baseURL)) : null;
    this.toolbox = new Toolbox(settings.job, this.proofTool);
    this.conversation = new Conversation(wireBytes(system) + this.toolbox.bytes + ENVELOPE_BYTES, this.isClaude);
    this.conversation.addUser(task);
    this.budget = new BudgetTracker(settings.allowance, settings.rates);
    this.planner = new Planner(this.budget, settings.model, settings.job !== "fix" && settings.job !== "answer");
    this.clock = new Clock(settings.seconds);
    const tools = this.toolbox.declarations;
    this.model = new Model(settings, {
      system,
      tools,
      cacheKey: hash(task),
      onHeaders: (headers) => this.budget.correct(headers),
    });
    // The prompt may differ between two launches. That voids only a verifier's checkpoint, whose claims it numbers.
    const key = hash(JSON.stringify([settings.model, system, tools, settings.job === "verify" && task]));
    this.checkpoints = settings.hasCheckpoints
      ? new Checkpoints(new URL(CHECKPOINTS_PATH, settings.baseURL), key)
      : null;
  }

  async run(): Promise<string> {
    const { job } = this.settings;
    if (this.isDiffOnly) {
      this.progress.stage = "diff-only";
      this.conversation.addUser(DIFF_ONLY_REQUEST);
    }
    const { reply, nonAnswer } = await this.work();
    const isWrappedUp = this.progress.stage === "wrapping-up";
    if (job === "verify" && isWrappedUp) return this.withProofs(finishedVerdicts(nonAnswer ? "" : reply.text));
    if (job === "fix" && nonAnswer)
      throw new Error(`The model stopped before it finished the fix. ${nonAnswer.problem}`);
    if (nonAnswer && !(isWrappedUp && givesFindings(job))) {
      // Prose is printed, so that the transcript shows it, and the host then rejects it as no answer.
      if (nonAnswer.isProse) return reply.text;
      throw new Error(`The model gave no usable answer. ${nonAnswer.problem} Try again, or choose another model.`);
    }
    if (!givesFindings(job)) return this.withProofs(reply.text);

    const first = readDraft(reply);
    const finished = (nonAnswer ? null : finishedIn(reply.text)) ?? (isWrappedUp ? [] : null);
    const answer = betterOf(first, await this.repair(first));
    if (!answer.trim()) throw new Error("The model gave an empty answer.");
    return withCoverage(answer, finished, this.isDiffOnly);
  }

  /** Proofs that were tried cost no room in the answer, so neither a wrap-up nor the output cap can lose them. */
  private withProofs(answer: string): string {
    const tried = this.proofTool?.proofsIn(this.conversation.inputsOf(TRY_PROOF.name));
    return tried ? withTriedProofs(answer, tried) : answer;
  }

  /** Goes on until the model answers, has replied to a request to wrap up, or has failed to answer too often. */
  private async work(): Promise<{ reply: Turn; nonAnswer: NonAnswer | null }> {
    const resumed = await this.resume();
    for (let reply = resumed ?? (await this.nextTurn()); ; reply = await this.nextTurn()) {
      if (reply.calls.length > 0) {
        this.progress.nonAnswers = 0;
        await this.runTools(reply.calls, reply === resumed);
        continue;
      }
      const nonAnswer = nonAnswerOf(this.settings.job, reply);
      if (!nonAnswer || this.progress.stage === "wrapping-up") return { reply, nonAnswer };
      this.progress.nonAnswers += 1;
      if (this.progress.nonAnswers >= MAX_NON_ANSWERS || this.budget.requests < 1) return { reply, nonAnswer };
      logProgress(`asking again: ${nonAnswer.problem}`);
      this.conversation.addUser(goOnRequest(nonAnswer.problem, this.progress.stage === "working"));
    }
  }

  /** Takes over the conversation of a jail that was lost, and returns the reply that it had reached. */
  private async resume(): Promise<Turn | null> {
    const checkpoint = await this.checkpoints?.load();
    if (!checkpoint) return null;
    const { reply, progress, planner, truncation, reportsUsage, trials = {} } = checkpoint.state;
    this.conversation.messages = checkpoint.messages;
    this.progress = progress;
    this.planner.state = planner;
    this.truncation.state = truncation;
    this.budget.reportsUsage = reportsUsage;
    if (this.proofTool) this.proofTool.results = trials;
    logProgress(`resuming at turn ${checkpoint.messages.filter(({ role }) => role === "assistant").length}`);
    return reply;
  }

  private async nextTurn(): Promise<Turn> {
    const { text, cutOff, calls } = await this.ask();
    const reply = { text, cutOff, calls };
    await this.checkpoints?.save(this.conversation.messages, {
      reply,
      progress: this.progress,
      planner: this.planner.state,
      truncation: this.truncation.state,
      reportsUsage: this.budget.reportsUsage,
      trials: this.proofTool?.results,
    });
    return reply;
  }

  private async runTools(calls: Turn["calls"], isFreshClone: boolean): Promise<void> {
    const results = await this.toolbox.run(calls, this.planner.toolRoom(this.conversation.bytes), this.clock);
    const output = results[0]?.output;
    if (isFreshClone && this.conversation.hasUsed("run") && output?.type === "text") {
      output.value = `${FRESH_CLONE_NOTE}\n${output.value}`;
    }
    this.conversation.addResults(results);
  }

  private async repair({ problem, parsed }: Draft): Promise<Draft | null> {
    if (problem === null) return null;
    this.progress.stage = "repairing";
    this.conversation.addUser(repairRequest(problem));
    if (this.finalCap() < MIN_CAP || (parsed && !this.clock.hasTimeForAnswer)) return null;
    logProgress(`asking for the answer again: ${problem}`);
    try {
      return readDraft(await this.ask());
    } catch (error) {
      if (!parsed) throw error;
      logProgress(messageOf(error));
      return null;
    }
  }

  /** The model's next reply. It has tool calls only if they may be run. */
  private async ask(): Promise<Reply> {
    const reply = await this.sendWithRetries();
    if (reply.calls.length === 0 || this.progress.stage === "working") return reply;
    const output = { type: "text", value: REFUSED_CALL } as const;
    this.conversation.addResults(
      reply.calls.map(({ toolCallId, toolName }) => ({ type: "tool-result", toolCallId, toolName, output })),
    );
    if (this.progress.hasCalledTooLate) return { ...reply, calls: [] };
    this.progress.hasCalledTooLate = true;
    return this.ask();
  }

  /** Plans each try afresh, since a failed one uses up budget and time too. */
  private async sendWithRetries(): Promise<Reply> {
    const retried: FailureKind[] = [];
    for (;;) {
      try {
        return await this.send(this.plan());
      } catch (error) {
        if (!(error instanceof ModelFailure)) throw error;
        if (error.wasFree) this.budget.settle({ input: 0, cacheRead: 0, output: 0 });
        if (this.finalCap() < MIN_CAP || !(await this.recover(error, retried))) throw error;
      }
    }
  }

  private async send({ cap, mayCallTools }: Omit<ModelRequest, "messages">): Promise<Reply> {
    const { bytes, messages } = this.conversation;
    this.budget.book({ bytes, cap });
    const reply = await this.clock.time(() => this.model.ask({ messages, cap, mayCallTools }));
    if (reply.use) this.budget.settle(reply.use);
    else this.budget.settleUnreported({ bytes, cap });
    if (reply.use) this.truncation.check(messages, bytes, reply.use);
    if (reply.cutOff) this.planner.raiseCap();
    const text = withoutThinking(reply.text);
    // Thinking that led nowhere would only fill the context.
    const isKept = text.trim() !== "" || reply.calls.length > 0;
    this.conversation.addAssistant(isKept ? reply.parts : []);
    if (reply.use) this.planner.measure(this.conversation.bytes, reply.use.input + (isKept ? reply.use.output : 0));
    return { ...reply, text };
  }

  private plan(): Omit<ModelRequest, "messages"> {
    const mayWork = this.progress.stage === "working" && this.clock.hasTimeForTurn;
    const workingCap = mayWork ? this.planner.workingCap(this.conversation.bytes) : null;
    if (workingCap !== null) return { cap: workingCap, mayCallTools: true };
    this.wrapUp();
    const cap = this.capThatKeepsCache();
    if (cap !== null) return { cap, mayCallTools: true };
    // When even the least does not fit, the proxy's refusal tells the user which limit to raise.
    return { cap: Math.max(MIN_CAP, this.finalCap()), mayCallTools: false };
  }

  /**
   * A change of `tool_choice` costs Claude its cached messages. So it is first told in words alone to call no tool,
   * provided that a request which forbids them could still follow.
   */
  private capThatKeepsCache(): number | null {
    const isCached =
      this.isClaude && !this.isDiffOnly && this.conversation.messages.some(({ role }) => role === "tool");
    const canAskTwice =
      !this.progress.hasCalledTooLate && this.progress.overflows === 0 && this.clock.hasTimeForTwoAnswers;
    return isCached && canAskTwice ? this.planner.capBeforeAnswer(this.conversation.bytes) : null;
  }

  /** The output cap for the final answer. Drops tool results, and ends the work, if only that makes room for one. */
  private finalCap(): number {
    for (;;) {
      const cap = this.planner.finalCap(this.conversation.bytes);
      if (cap >= 4 * MIN_CAP || !this.conversation.dropResults(1)) return cap;
      this.wrapUp();
    }
  }

  private wrapUp(): void {
    if (this.progress.stage !== "working") return;
    this.progress.stage = "wrapping-up";
    this.conversation.addUser(WRAP_UP_REQUESTS[this.settings.job]);
    logProgress("wrapping up: only the answer still fits");
  }

  /** Prepares another try. False when there should be none. Each kind of failure has its own count of tries. */
  private async recover(failure: ModelFailure, retried: FailureKind[]): Promise<boolean> {
    if (this.model.adapt(failure)) return true;
    if (failure.kind === "too-long") return this.shrink();
    const seconds = failure.waitAfter(retried.filter((kind) => kind === failure.kind).length);
    retried.push(failure.kind);
    if (seconds === null || seconds >= this.clock.secondsLeft) return false;
    logProgress(`retrying in ${seconds.toFixed(1)} s: ${failure.message}`);
    await sleep(seconds * 1000);
    return true;
  }

  /** Makes the next request smaller after the model found one too long. False once that has failed too often. */
  private shrink(): boolean {
    this.progress.overflows += 1;
    if (this.progress.overflows > MAX_OVERFLOWS) return false;
    this.planner.lowerCap();
    if (this.conversation.dropResults(this.conversation.bytes / 3)) this.wrapUp();
    return true;
  }
}

const hash = (text: string) => createHash("sha256").update(text).digest("base64url");
