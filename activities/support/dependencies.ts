import type { Discussion } from "../../app/pulls/gather-discussion.ts";
import type { Wait } from "../../domain/outage.ts";
import type { TranscriptEntry } from "../../domain/report.ts";
import type { Commit } from "../../domain/review/change-intent.ts";
import type { ReviewResult } from "../../domain/review/result.ts";
import type { Part, RunStep } from "../../domain/run.ts";
import type { Usage } from "../../domain/spend/budget.ts";
import type { Upstreams } from "../../infra/config/model-upstreams.ts";
import type { Db } from "../../infra/db/database.ts";
import type { PullTarget } from "../../infra/db/pulls.ts";
import type { RunScope } from "../../infra/db/runs.ts";
import type { Pull } from "../../infra/db/schema/pulls.ts";
import type { Repository } from "../../infra/db/schema/repositories.ts";
import { TranscriptWriter } from "../../infra/db/transcript.ts";
import type { LayerStore } from "../../infra/environments/layer-store.ts";
import { type Mirror, mirrorOf } from "../../infra/git/mirror.ts";
import type { Remote } from "../../infra/git/remote.ts";
import type { Jail } from "../../infra/jail/jail.ts";
import type { Permit } from "../../infra/proxy/spend-gate.ts";
import type { Log } from "../../infra/system/log.ts";

/** Follows a run as it happens, in the worker's own process. */
export interface RunObserver {
  onOutput(stream: TranscriptEntry["stream"], text: string): void;
  /** What one of the run's grants has spent so far. */
  onSpend(grantId: string, usage: Usage): void;
  onStep(step: RunStep): void;
}

export interface GuardedJail {
  part: Part;
  grantId: string;
  /** The keys that it was started with. */
  upstreams: Upstreams;
  /** Aborted once the jail has ended or is paused. */
  signal: AbortSignal;
  /** Ends the jail, so that its workflow waits and launches it again. */
  pause(wait: Wait): void;
}

export interface SpendGuard {
  /** The check before each model request: whether the payer still agrees, and whether the day has the dollars. */
  permitFor(scope: RunScope, jail: GuardedJail): Promise<Permit>;
  /** Gives back what a closed grant drew and did not spend. */
  settle(runId: string, grantId: string, usage: Usage): Promise<void>;
}

/** What the steps of a run need, so that they work both in the service and on the command line. */
export interface Dependencies {
  db: Db;
  jail: Jail;
  log: Log;
  /** Holds this worker's mirrors. */
  dataFolder: string;
  /** Absent from a local review, which has no forge. */
  readDiscussion?(target: PullTarget, commits: Commit[]): Promise<Discussion | null>;
  layerStore: LayerStore;
  /** Set where more reviews will follow, so that keeping a large checkout pays. */
  keepsCheckouts?: boolean;
  /** The linters that this worker may install and run, by name. */
  extraAnalyzers?: string[];
  /** Null where there are no pages to link to. */
  publicUrl: string | null;
  remoteOf(repository: Repository): Promise<Remote>;
  upstreamsOf(context: RunScope): Promise<Upstreams>;
  /** Absent from a local review, where whoever runs it has chosen the change. */
  authorWrites?(repository: Repository, pull: Pull): Promise<boolean>;
  leftToday?(repository: Repository): Promise<ReviewResult["leftToday"]>;
  /** Shows that a run no longer waits. Set where outages are waited out, which is not on the command line. */
  endWait?(runId: string): Promise<void>;
  /** Absent on the command line, which has no payer and no day. */
  spendGuard?: SpendGuard;
  observer?: RunObserver;
}

/** This worker's mirror, holding the run's commits. An earlier step may have run on another worker. */
export async function ensureMirror(deps: Dependencies, { repository, run }: RunScope): Promise<Mirror> {
  const mirror = mirrorOf(deps.dataFolder, repository.id);
  await mirror.ensureCommits([run.headSha, run.baseSha], () => deps.remoteOf(repository));
  return mirror;
}

/** Stores a run's transcript, and shows it to whoever is watching. */
export function openTranscript({ db, log, observer }: Dependencies, runId: string) {
  const writer = new TranscriptWriter(db, runId, (err) => log.warn({ err, runId }, "Part of a transcript was lost"));
  return {
    write(stream: TranscriptEntry["stream"], text: string): void {
      writer.write(stream, text);
      observer?.onOutput(stream, text);
    },
    flush: () => writer.flush(),
  };
}
