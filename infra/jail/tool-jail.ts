import type { Duplex } from "node:stream";
import type { Jail, JailResult, JailSpec } from "./jail.ts";

const MAX_ERROR_LENGTH = 2000;
const EDITS_LOST = "A command ended or stalled the jail that holds the clone, so the edits are lost.";

/** A jail with the clone and a tool server, and with no prompt and no model. It starts when the agent connects. */
class ToolJail {
  readonly checkedOut: Promise<void>;
  readonly result: Promise<JailResult>;
  agent: Duplex | undefined;
  server: Duplex | undefined;
  /** The end of its standard error. */
  errorOutput = "";
  readonly #dropped = new AbortController();
  #start = () => {};

  constructor(jail: Jail, spec: JailSpec, command: string) {
    const signal = AbortSignal.any([spec.signal, this.#dropped.signal]);
    const wanted = new Promise<void>((resolve) => {
      this.#start = resolve;
    });
    signal.addEventListener("abort", this.#start);
    let onCheckedOut = () => {};
    this.checkedOut = new Promise((resolve) => {
      onCheckedOut = resolve;
    });
    // Each field is named, so that nothing meant for the agent gets here by default.
    const { checkout, cloneKey, layers, tools, job, patchAgainst, limits } = spec;
    const { environment, build, files, replacesFiles, leaveOutOfPatch } = spec;
    this.result = jail.run({
      ...{ checkout, cloneKey, layers, tools, job, patchAgainst, limits, command, signal, prompt: "", env: {} },
      ...{ environment, build, files, replacesFiles, leaveOutOfPatch },
      beforeStart() {
        onCheckedOut();
        return wanted;
      },
      onToolConnection: (connection) => this.#accept(connection),
      onOutput: (stream, text) => {
        if (stream === "stderr") this.errorOutput = (this.errorOutput + text).slice(-MAX_ERROR_LENGTH);
      },
    });
  }

  get isDropped(): boolean {
    return this.#dropped.signal.aborted;
  }

  serve(agent: Duplex): void {
    this.agent = agent;
    this.#start();
  }

  /** Has the server exit, upon which the jail makes its patch. */
  finish(): void {
    this.agent?.unpipe();
    this.server?.unpipe().resume().end();
  }

  drop(): void {
    this.#dropped.abort();
    this.agent?.destroy();
  }

  /** The first connection is the server's, since no command has run before it. Any other is a command's. */
  #accept(connection: Duplex): void {
    if (this.server || !this.agent) return void connection.destroy();
    this.server = connection;
    // The agent hears of the server's end only once it is known whether the job can go on.
    this.agent.pipe(connection, { end: false }).pipe(this.agent, { end: false });
  }
}

/**
 * Runs an agent in a jail that has the model and no clone, and its tools in one that has the clone and no model.
 * They share nothing but one connection. If a command ends the tools' jail, the agent's next connection gets a new
 * one, unless the working tree was to be the result.
 */
async function runWithToolJail(jail: Jail, spec: JailSpec, toolServer: string): Promise<JailResult> {
  const needsPatch = spec.patchAgainst !== undefined;
  const earlyEnd = new AbortController();
  /** Gives the job's result when that is not the agent's. It is called last, so that its message ends the transcript. */
  let overridingResult: (() => JailResult) | undefined;
  const opened: ToolJail[] = [];

  function endWith(result: () => JailResult): void {
    overridingResult ??= result;
    earlyEnd.abort();
  }

  function failure(message: string): JailResult {
    spec.onOutput("stderr", `${message.trim()}\n`);
    return { end: "exited", code: 1, stdout: "", patch: null };
  }

  function onToolsEnd(tools: ToolJail, result: JailResult): void {
    if (tools.isDropped) return;
    if (result.end === "stopped") endWith(() => result);
    else if (!tools.server) endWith(() => failure(`The agent's tools did not start. ${tools.errorOutput}`));
    else if (needsPatch) endWith(() => failure(EDITS_LOST));
    else tools.drop();
  }

  function open(): ToolJail {
    const tools = new ToolJail(jail, spec, toolServer);
    opened.push(tools);
    tools.result.then(
      (result) => onToolsEnd(tools, result),
      () => earlyEnd.abort(),
    );
    return tools;
  }

  let tools = open();

  function onToolConnection(agent: Duplex): void {
    if (tools.agent && needsPatch) endWith(() => failure(EDITS_LOST));
    if (earlyEnd.signal.aborted) return;
    if (tools.agent) {
      tools.drop();
      tools = open();
    }
    tools.serve(agent);
  }

  async function withPatch(answer: JailResult & { end: "exited" }, deadline: number): Promise<JailResult> {
    if (!tools.agent) return { ...answer, patch: Buffer.alloc(0) };
    const timer = setTimeout(() => tools.drop(), deadline - performance.now());
    tools.finish();
    const result = await tools.result.finally(() => clearTimeout(timer));
    if (result.end === "stopped") return tools.isDropped ? { end: "stopped", reason: "time" } : result;
    return result.code === 0 ? { ...answer, patch: result.patch } : failure(tools.errorOutput || EDITS_LOST);
  }

  try {
    // The agent waits for the checkout, so that a slow one costs it no time and a failed one no money.
    await Promise.race([tools.checkedOut, tools.result]);
    const deadline = performance.now() + spec.limits.seconds * 1000;
    const answer = await jail.run({
      ...spec,
      checkout: async () => {},
      cloneKey: undefined,
      layers: undefined,
      tools: undefined,
      environment: undefined,
      build: undefined,
      files: undefined,
      patchAgainst: undefined,
      onToolConnection,
      signal: AbortSignal.any([spec.signal, earlyEnd.signal]),
    });
    if (overridingResult) return overridingResult();
    return needsPatch && answer.end === "exited" && answer.code === 0 ? await withPatch(answer, deadline) : answer;
  } finally {
    tools.drop();
    const results = opened.map(({ result }) => result);
    await Promise.allSettled(results);
    // A tools' jail that itself failed fails the job, whatever the agent did.
    await Promise.all(results);
  }
}

/** Makes a jail honour a spec's `toolServer`. */
export function withToolJail(jail: Jail): Jail {
  return { ...jail, run: (spec) => (spec.toolServer ? runWithToolJail(jail, spec, spec.toolServer) : jail.run(spec)) };
}
