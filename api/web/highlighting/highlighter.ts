import { createHash } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { packageRoot } from "../../../infra/system/files.ts";

export interface Token {
  text: string;
  /** A class of the stylesheet, since the content security policy allows no inline style. */
  kind?: string;
}

export interface Job {
  extension: string;
  lines: string[];
}

/** The tokens of each line. */
export type Highlight = (path: string, lines: string[]) => Promise<Token[][]>;

/** Each character can become an element of the page. */
const MAX_PAGE_CHARACTERS = 100_000;
const MAX_PAGE_WAIT_MS = 1500;
const MAX_JOB_MS = 10_000;
const MAX_WAITING_JOBS = 500;
const MAX_THREAD_MB = 512;

/** A job that failed has no tokens, and is remembered too. */
const results = new LRUCache<string, Promise<Token[][]>>({ maxSize: 500_000 });
let thread: Worker | undefined;
const queue = pLimit(1);

function startThread(): Worker {
  const options = { execArgv: [], resourceLimits: { maxOldGenerationSizeMb: MAX_THREAD_MB } };
  const started = new Worker(join(packageRoot, "dist/highlighter.js"), options);
  // The job under way gets the error too, and a later one finds the thread gone.
  started.on("error", () => {}).unref();
  return started;
}

async function runInThread(job: Job): Promise<Token[][]> {
  thread ??= startThread();
  try {
    thread.postMessage(job);
    const [tokens] = await once(thread, "message", { signal: AbortSignal.timeout(MAX_JOB_MS) });
    return tokens;
  } catch {
    void thread.terminate();
    thread = undefined;
    return [];
  }
}

function tokensOf(job: Job, characters: number): Promise<Token[][]> | undefined {
  const key = createHash("sha256").update(JSON.stringify(job)).digest("base64");
  if (results.has(key) || queue.activeCount + queue.pendingCount >= MAX_WAITING_JOBS) return results.get(key);
  const tokens = queue(runInThread, job);
  results.set(key, tokens, { size: characters + key.length });
  return tokens;
}

/** Colours one page's code, within limits of size and time. The rest is plain, and a late result is cached for the next load. */
export function pageHighlighter(): Highlight {
  let room = MAX_PAGE_CHARACTERS;
  let deadline: Promise<undefined> | undefined;
  return async (path, lines) => {
    const characters = lines.reduce((sum, line) => sum + line.length + 1, 0);
    let tokens: Token[][] | undefined;
    if (characters > 0 && characters <= room) {
      room -= characters;
      deadline ??= sleep(MAX_PAGE_WAIT_MS, undefined, { ref: false });
      const extension = path.split(/[./]/).at(-1)?.toLowerCase() ?? "";
      tokens = await Promise.race([tokensOf({ extension, lines }, characters), deadline]);
    }
    return lines.map((text, index) => tokens?.[index] ?? [{ text }]);
  };
}
